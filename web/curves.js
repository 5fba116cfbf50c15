// Every curve as a bar, raw against final, and one of them as a scrolling plot.

import { brushOf, byId, colour, fill, make, stroke } from "./dom.js";

/** @import { Moment } from "./api.js" */

const PLOT_SECONDS = 6;
const DEAD_AFTER_SECONDS = 10;
const STILL = 1e-4;
const SIGNED = /^(head(Yaw|Pitch|Roll|[XYZ])|eye(Left|Right)(Yaw|Pitch|Roll))$/;

const list = byId("curves");
const brush = brushOf(byId("plot"));
const [rawColour, finalColour, quietColour] = ["warn", "accent", "quiet"].map(colour);
/** @type {Moment[]} */
let history = [];
/** Each raw curve's first value; null once it has moved. @type {Map<string, ?number>} */
const resting = new Map();
/** @type {string[]} */
let names = [];
let [chosen, trackedSeconds] = ["jawOpen", 0];

list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
  if (!step || names.length === 0) return;
  event.preventDefault();
  chosen = names[(names.indexOf(chosen) + step + names.length) % names.length];
});

export function forgetCurves() {
  [history, names, trackedSeconds] = [[], [], 0];
  resting.clear();
}

/** Called for every pose, drawn or not. @param {Moment} moment */
export function noteCurves(moment) {
  const { time, tracking, curves } = moment.pose;
  if (tracking) trackedSeconds += Math.min(Math.max(time - (history.at(-1)?.pose.time ?? time), 0), 0.5);
  history.push({ pose: { time, curves }, raw: moment.raw, points: {} });
  while (history[0].pose.time < time - PLOT_SECONDS || history[0].pose.time > time) history.shift();
  for (const [name, value] of Object.entries(moment.raw)) {
    const first = resting.has(name) ? resting.get(name) : value;
    resting.set(name, first != null && Math.abs(value - first) < STILL ? first : null);
  }
  // Rows stay once seen, so that a passing reaction does not shuffle the list.
  const fresh = Object.keys({ ...moment.raw, ...curves }).filter((name) => !names.includes(name));
  if (fresh.length > 0) names = [...names, ...fresh].sort();
}

/** @param {Moment} moment @param {Set<string> | undefined} effective the curves that move something on the avatar */
export function drawCurves({ pose, raw }, effective) {
  fill(list, names, () => names.map(row));
  names.forEach((name, index) => {
    const element = /** @type {HTMLElement} */ (list.children[index]);
    const length = (value = 0) => Math.max(SIGNED.test(name) ? -1 : 0, Math.min(value, 1)).toFixed(2);
    const value = pose.curves[name] ?? 0;
    element.style.setProperty("--raw", length(raw[name]));
    element.style.setProperty("--final", length(value));
    element.dataset.value = Number(value).toFixed(3);
    element.ariaSelected = String(name === chosen);
    if (name === chosen) list.setAttribute("aria-activedescendant", element.id);
    if (trackedSeconds > DEAD_AFTER_SECONDS && resting.get(name) != null) element.dataset.mark = "dead";
    else if (effective && !effective.has(name)) element.dataset.mark = "unmatched";
    else delete element.dataset.mark;
  });
  plot(pose.time, pose.curves[chosen] ?? 0);
}

/** @param {string} name @param {number} index */
function row(name, index) {
  const properties = { id: `curve-${index}`, className: SIGNED.test(name) ? "curve signed" : "curve", role: "option", title: name };
  const element = make("div", { ...properties, onclick: () => (chosen = name) }, make("span", {}, name), make("span", { className: "bar" }));
  element.dataset.curve = name;
  return element;
}

/** @param {number} now @param {number} value */
function plot(now, value) {
  const { width, height } = brush.canvas;
  const low = SIGNED.test(chosen) ? -1 : 0;
  const y = (level = 0) => 10 + ((height - 20) * (1 - level)) / (1 - low);
  const x = (/** @type {Moment} */ { pose }) => width * (1 - (now - pose.time) / PLOT_SECONDS);
  brush.clearRect(0, 0, width, height);
  stroke(brush, [[0, y()], [width, y()]], quietColour, 0.5);
  stroke(brush, history.map((moment) => [x(moment), y(moment.raw[chosen])]), rawColour, 2);
  stroke(brush, history.map((moment) => [x(moment), y(moment.pose.curves[chosen])]), finalColour, 3);
  Object.assign(brush, { font: "22px system-ui, sans-serif", fillStyle: quietColour });
  brush.fillText(`${chosen}  ${Number(value).toFixed(3)}`, 14, 32);
}
