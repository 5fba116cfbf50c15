// Prints a line for each model: what the glTF validator objects to, and what three-vrm finds in it.

import { readFile } from "node:fs/promises";

import validator from "gltf-validator";
import { Vector3 } from "three";

import { loadVrm } from "./vrm.mjs";

const WARNING = 1;

// The farthest that an expression moves a vertex on the avatar's left and on its right, in metres.
function reach(vrm, name) {
  vrm.expressionManager.resetValues();
  vrm.expressionManager.setValue(name, 1);
  vrm.expressionManager.update();
  const farthest = { left: 0, right: 0 };
  vrm.scene.traverse((mesh) => {
    if (!mesh.morphTargetInfluences) return;
    for (const index of new Set(mesh.geometry.index.array)) {
      const rest = new Vector3().fromBufferAttribute(mesh.geometry.attributes.position, index);
      const side = rest.x > 0 ? "left" : "right";
      farthest[side] = Math.max(farthest[side], mesh.getVertexPosition(index, new Vector3()).distanceTo(rest));
    }
  });
  return farthest;
}

for (const path of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(await readFile(path)), { maxIssues: 0 });
  const vrm = await loadVrm(path);
  vrm.scene.updateMatrixWorld(true);
  const names = Object.keys(vrm.expressionManager.expressionMap);
  console.log(
    JSON.stringify({
      objections: issues.messages.filter(({ severity }) => severity <= WARNING),
      bones: Object.fromEntries(Object.entries(vrm.humanoid.humanBones).map(([name, { node }]) => [name, node.name])),
      expressions: Object.fromEntries(names.map((name) => [name, reach(vrm, name)])),
    }),
  );
}
