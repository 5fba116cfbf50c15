// The library files that draw the avatar. The server gives out these paths under /lib and no others.

/** As pinned in package.json. @type {Record<string, string>} */
export const VERSIONS = { three: "0.188.0", "@pixiv/three-vrm": "3.5.5" };

/** Each path under node_modules with its integrity hash. A file comes after those that it imports. */
export const FILES = [
  {
    path: "three/build/three.core.js",
    integrity: "sha384-VLRUfTdVxHZhG/FAIK9aHlL1CRYMWaGD5M8ifi/oH8xU4OLsSkV+BmRK97htvynD",
  },
  {
    path: "three/build/three.module.js",
    integrity: "sha384-9vh2m9jxTBz7Nzrn3F+w6G9U6cEKYWz38+lP7eUnwU1v/P+0IOKINWHo2k8Q4SnX",
  },
  {
    path: "three/examples/jsm/utils/BufferGeometryUtils.js",
    integrity: "sha384-65p+GPQcBt/f6G9qP+LWQ5IX0YnfcR8fYP/cmA/jfQZdLl4vyNHljgic0CpKDABy",
  },
  {
    path: "three/examples/jsm/utils/SkeletonUtils.js",
    integrity: "sha384-Pozn8j5+YFr3ak8Pm90ayqDrGYn/DV7vVs/YIIqzJhzeJT0LQksoS1fZQ5lfsYlw",
  },
  {
    path: "three/examples/jsm/loaders/GLTFLoader.js",
    integrity: "sha384-K9NJDXbqsc0eNF4aM7pRZbnfuDCdqFY2ks2a5S1xPVR/vz4n+EPRhOF4K4+V352r",
  },
  {
    path: "@pixiv/three-vrm/lib/three-vrm.module.min.js",
    integrity: "sha384-0eKYXVEzMZHC65jBi4pvegRrAJUf4hlPDrPJfp8j6Ra0wadM3lHq4eWmHi/u+y2f",
  },
];
