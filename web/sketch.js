// The face and the skeleton as a line drawing, which needs no library and no WebGL.

import { brushOf, byId, colour, stroke } from "./dom.js";

/** @import { Curves, Moment } from "./api.js" */

const LIMBS = ["left", "right"].flatMap((side) => [
  ["neck", ...["Shoulder", "UpperArm", "LowerArm", "Hand", "MiddleDistal"].map((part) => side + part)],
  ["hips", ...["UpperLeg", "LowerLeg", "Foot", "Toes"].map((part) => side + part)],
]);
const CHAINS = [["hips", "spine", "chest", "upperChest", "neck", "head"], ...LIMBS];
const FACE_RADIUS = 100;
const BODY_HEIGHT = 270;

const brush = brushOf(byId("sketch"));
const [ink, faint] = ["accent", "quiet"].map(colour);

/** @param {Moment} moment */
export function drawSketch({ pose, points }) {
  const { width, height } = brush.canvas;
  brush.reset();
  const scale = BODY_HEIGHT / Math.max(points.head?.[1] ?? 0, 0.3);
  for (const chain of CHAINS) {
    const joints = chain.filter((bone) => bone in points).map((bone) => points[bone]);
    stroke(brush, joints.map(([x, y]) => [width / 2 + scale * (x - points.hips[0]), height - 24 - scale * y]), faint, 5);
  }
  brush.translate(width / 2, 40 + FACE_RADIUS * 1.15);
  brush.scale(FACE_RADIUS, FACE_RADIUS);
  drawFace(pose.curves, pose.expressions);
}

/** @param {(angle: number) => number[]} point */
function outline(point) {
  stroke(brush, Array.from({ length: 33 }, (_, step) => point((step * Math.PI) / 16)), ink, 0.04);
}

/** In units of the face's radius, as a camera sees it: the performer's left is on the right. @param {Curves} curves @param {Curves} expressions */
function drawFace(curves, expressions) {
  const value = (/** @type {string} */ name) => Math.max(-1, Math.min(curves[name] ?? expressions[name] ?? 0, 1));
  const open = Math.max((curves.jawOpen ?? value("aa")) - value("mouthClose"), 0);
  brush.rotate(-value("headRoll"));
  outline((angle) => [0.9 * Math.cos(angle), Math.sin(angle) * (Math.sin(angle) > 0 ? 1.1 + 0.15 * value("jawOpen") : 1.1)]);
  brush.translate(0.45 * Math.sin(value("headYaw")), 0.45 * Math.sin(value("headPitch")));
  for (const [side, sign] of /** @type {const} */ ([["Left", 1], ["Right", -1]])) {
    const x = 0.35 * sign;
    const lid = Math.max(0.12 * (1 - (curves[`eyeBlink${side}`] ?? value(`blink${side}`))) + 0.05 * value(`eyeWide${side}`), 0);
    outline((angle) => [x + 0.19 * Math.cos(angle), -0.2 + lid * Math.sin(angle)]);
    const pupil = [x + 0.1 * sign * (value(`eyeLookOut${side}`) - value(`eyeLookIn${side}`)), -0.2 + 0.6 * lid * (value(`eyeLookDown${side}`) - value(`eyeLookUp${side}`))];
    stroke(brush, [pupil, [pupil[0] + 0.001, pupil[1]]], ink, Math.max(Math.min(1.4 * lid, 0.13), 0.01));
    const brow = -0.47 + 0.12 * value(`browDown${side}`);
    stroke(brush, [[x - 0.18 * sign, brow - 0.18 * value("browInnerUp")], [x + 0.2 * sign, brow - 0.18 * value(`browOuterUp${side}`)]], ink, 0.05);
  }
  const halfWidth = 0.3 - 0.14 * value("mouthPucker") + 0.05 * (value("mouthSmileLeft") + value("mouthSmileRight"));
  outline((angle) => {
    const [across, down] = [Math.cos(angle), Math.sin(angle)];
    const side = across > 0 ? "Left" : "Right";
    const corner = 0.18 * (value(`mouthFrown${side}`) - value(`mouthSmile${side}`)) * across ** 2;
    return [halfWidth * across + 0.15 * (value("mouthLeft") - value("mouthRight")), 0.48 + corner + open * down * (down > 0 ? 0.36 : 0.08)];
  });
}
