// Calibration, with a prompt for each step.

import { performerPath, post } from "./api.js";
import { button, byId, setText } from "./dom.js";

const STEP_SECONDS = 3;
const RANGE_STEPS = ["Close both eyes tight, then open them wide", "Raise your brows, then frown", "Open your mouth wide", "Smile broadly, then pucker", "Puff your cheeks, and move your mouth to each side", "Look left, right, up and down"];

/** @param {string} text */
async function prompt(text) {
  for (let left = STEP_SECONDS; left > 0; left--) {
    setText(byId("prompt"), `${text} … ${left}`);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

/** @param {{calibration: {inputs?: {curves: {name: string, dead: boolean, capped: boolean}[]}[]}}} answer */
function findings({ calibration }) {
  const curves = (calibration.inputs ?? []).flatMap((input) => input.curves);
  const list = (/** @type {string} */ title, /** @type {"dead" | "capped"} */ flag) => {
    const names = curves.filter((curve) => curve[flag]).map((curve) => curve.name);
    return names.length ? ` ${title}: ${names.join(", ")}.` : "";
  };
  return list("Did not move", "dead") + list("Moved only a little", "capped");
}

/** @param {() => string} performer */
export function offerCalibration(performer) {
  const ask = (/** @type {string} */ action) => post(performerPath(performer(), `calibrate/${action}`));
  /** @type {Record<string, () => Promise<string>>} */
  const actions = {
    "Set neutral": () => prompt("Relax your face and look at the screen").then(() => ask("neutral")).then(() => "This face is now neutral."),
    "Measure my range": async () => {
      await prompt("Relax your face and look at the screen");
      await ask("start");
      for (const step of RANGE_STEPS) await prompt(step);
      return `Your range is saved.${findings(await ask("finish"))}`;
    },
    Undo: () => ask("undo").then(() => "The calibration before is back."),
    Clear: () => ask("clear").then(() => "The calibration is cleared."),
  };
  let isBusy = false;
  const guided = (/** @type {() => Promise<string>} */ action) => async () => {
    if (isBusy) return;
    isBusy = true;
    setText(byId("prompt"), await action().catch((error) => `That did not work: ${error.message}`));
    isBusy = false;
  };
  byId("calibration").append(...Object.entries(actions).map(([label, action]) => button(label, guided(action))));
}
