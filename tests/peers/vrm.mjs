// Loads VRM and VRMA files with three-vrm, without a browser.

import { readFile } from "node:fs/promises";

import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import { Texture } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

// Standard output carries the results, so the libraries' remarks go elsewhere.
console.info = console.debug = console.warn;

export async function loadGltf(path) {
  const loader = new GLTFLoader();
  // Decoding an image needs a browser.
  loader.register(() => ({ name: "no-textures", loadTexture: async () => new Texture() }));
  loader.register((parser) => new VRMLoaderPlugin(parser));
  loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
  return loader.parseAsync(new Uint8Array(await readFile(path)).buffer, "");
}

export async function loadVrm(path) {
  const { vrm } = (await loadGltf(path)).userData;
  if (!vrm) throw new Error(`three-vrm finds no avatar in ${path}`);
  return vrm;
}

export async function loadVrma(path) {
  const animation = (await loadGltf(path)).userData.vrmAnimations?.[0];
  if (!animation) throw new Error(`three-vrm finds no animation in ${path}`);
  return animation;
}
