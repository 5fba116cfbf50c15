// A button for each reaction, the layers that play, and the log.

import { performerPath, post } from "./api.js";
import { button, byId, fill, make } from "./dom.js";
import { sections } from "./settings.js";

/** @import { PerformerStatus, Status } from "./api.js" @import { Table } from "./settings.js" */

/** @param {Status} status @param {PerformerStatus} performer @param {Table | undefined} written its section of the config */
export function showReactions(status, { name, reactions, layers }, written) {
  const isHeld = (/** @type {Table} */ reaction) => reaction.loop || (reaction.play ?? "pushed") !== "pushed";
  const loops = sections(written, "reaction").filter(isHeld).map((reaction) => reaction.name);
  const list = byId("reactions");
  fill(list, [name, reactions, loops], () => {
    const buttons = reactions.map((reaction) => {
      const command = loops.includes(reaction.name) ? "toggle" : "push";
      const element = button(reaction.name, () => post(performerPath(name, command), { name: reaction.name }));
      element.dataset.reaction = reaction.name;
      return element;
    });
    return buttons.length ? buttons : [make("p", { className: "quiet" }, "This config has no reactions.")];
  });
  for (const element of list.querySelectorAll("button")) {
    element.ariaPressed = String(layers.some((layer) => layer.name === element.dataset.reaction && layer.state !== "fading-out"));
  }
  fill(byId("layers"), layers, () =>
    layers.toReversed().map((layer) => {
      const state = make("span", { className: "quiet" }, `${layer.time.toFixed(1)} s ${layer.state.replace("-", " ")}`);
      return make("li", {}, make("span", {}, layer.name), make("meter", { value: layer.weight, ariaLabel: "Weight" }), state);
    }),
  );
  const log = status.log.filter((entry) => entry.performer === name).toReversed();
  fill(byId("log"), log, () =>
    log.map(({ time, event, reaction, cause, reason }) => make("li", {}, `${time.toFixed(1)} s: ${event} ${reaction} by ${cause}${reason ? `: ${reason}` : ""}`)),
  );
}
