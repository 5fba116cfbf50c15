// The way from inputs through nodes to outputs, and what the doctor finds wrong with it.

import { get } from "./api.js";
import { byId, fill, make, removeButton, setText } from "./dom.js";
import { edit } from "./settings.js";

/** @import { InputStatus, OutputStatus, PerformerStatus, Status } from "./api.js" */
/** @typedef {{title: string, light: string, facts: string, problems: string[], output?: number}} Step */

/** @type {Record<string, string>} */
const STATES = { off: "off: its port is busy", waiting: "nothing yet", "no-face": "sees no face", silent: "has stopped" };
const columns = ["Inputs", "Nodes", "Outputs"].map((ariaLabel) => make("div", { role: "group", ariaLabel }));
byId("flow").append(...columns);

/** @param {InputStatus} input @returns {Step} */
function inputStep({ name, protocol, listen, subject, state, fps, frames, lost, jitter_ms, notes }) {
  const jitter = jitter_ms == null ? "" : `, jitter ${jitter_ms.toFixed(1)} ms`;
  const figures = STATES[state] ?? `${fps.toFixed(0)} fps, ${((100 * lost) / (frames + lost)).toFixed(1)}% lost${jitter}`;
  return {
    title: subject ? `${name}: ${subject}` : name,
    light: state === "tracking" ? "good" : state === "waiting" ? "" : "warn",
    facts: `${protocol}${listen ? ` on ${listen.split(":").pop()}` : ""} · ${figures}`,
    problems: notes ?? [],
  };
}

/** @param {OutputStatus} status @param {number} output @returns {Step} */
function outputStep({ protocol, to, poses, errors, is_heard, state }, output) {
  const problems = [...(is_heard === false ? ["Nobody is listening there."] : []), ...(errors ? [`${errors} sends failed.`] : [])];
  return { title: protocol, light: problems.length ? "warn" : poses ? "good" : "", facts: `${to} · ${state ?? `${poses} poses`}`, problems, output };
}

/** Builds the boxes only when they change, and rewrites their text in place. @param {HTMLElement} column @param {Step[]} steps */
function showSteps(column, steps) {
  fill(column, steps.map(({ title, output }) => [title, output]), () =>
    steps.map(({ title, output }) => {
      const remove = output === undefined ? [] : [removeButton(title, () => edit([["output", output], null]))];
      return make("div", {}, make("h3", {}, title, ...remove), make("p", { className: "quiet" }), make("p", { className: "problem" }));
    }),
  );
  steps.forEach((step, index) => {
    const box = column.children[index];
    box.className = `step ${step.light}`;
    setText(box.children[1], step.facts);
    setText(box.children[2], step.problems.join(" "));
  });
}

/** @param {Status} status @param {PerformerStatus} performer */
export function showFlow(status, performer) {
  const light = performer.tracking ? "good" : "";
  const nodes = performer.nodes.map(({ type, debug }) => ({ title: type, light, facts: debug, problems: [] }));
  showSteps(columns[0], status.inputs.map(inputStep));
  showSteps(columns[1], nodes.length ? nodes : [{ title: "No nodes", light, facts: "Curves pass as they are.", problems: [] }]);
  showSteps(columns[2], status.outputs.map(outputStep).filter((_, index) => status.outputs[index].performer === performer.name));
  const latency = status.latency ? `latency ${status.latency.median_ms.toFixed(2)} ms` : "";
  setText(byId("latency"), performer.delay_ms == null ? latency : `${latency} + buffer ${performer.delay_ms.toFixed(0)} ms`);
}

export async function showFindings() {
  /** @type {{findings: {id: string, level: string, subject: ?string, title: string, fix: string[]}[]}} */
  const { findings } = await get("/api/doctor");
  const list = byId("findings");
  byId("doctor").hidden = findings.length === 0;
  fill(list, findings.map(({ id, level, subject, fix }) => [id, level, subject, fix]), () =>
    findings.map(({ level, fix }) => {
      const steps = make("ol", { className: "quiet" }, ...fix.map((step) => make("li", {}, step)));
      return make("li", { className: level }, make("details", { open: level === "error" }, make("summary"), steps));
    }),
  );
  list.querySelectorAll("summary").forEach((summary, index) => setText(summary, findings[index].title));
}
