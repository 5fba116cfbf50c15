// Sliders for the nodes' settings, which act at once.

import { button, byId, fill, make, removeButton, select } from "./dom.js";
import { responseEditor } from "./response.js";
import { edit, onSettled, sections } from "./settings.js";

/** @import { Path, Settings, Table } from "./settings.js" */

/** What each type offers: a key's default, lowest and highest value. @type {Record<string, Record<string, number[]>>} */
const SLIDERS = {
  smooth: { noise: [0.01, 0.0005, 0.05] },
  "one-euro": { min_cutoff: [0.5, 0.05, 5], beta: [8, 0, 40], derivative_cutoff: [8, 0.5, 20] },
  "windowed-average": { window: [0.1, 0.01, 0.5] },
  "dead-zone": { width: [0.02, 0, 0.2] },
  "attack-release": { attack: [0, 0, 0.5], release: [0, 0, 0.5] },
  "modify-curve": { alpha: [1, 0, 1] },
  clamp: { min: [0, -1, 1], max: [1, 0, 2] },
  "link-eyelids": { wink: [0.5, 0.05, 1] },
  "hold-gaze": { blink: [0.5, 0.05, 1] },
  spring: { frequency: [3, 0.1, 10], damping: [0.4, 0.02, 1], limit: [30, 0, 90] },
  "look-at": { limit: [180, 0, 180] },
};

/** @type {Record<string, (curve: string) => Table>} */
const NEW_NODES = {
  "Response curve": (curve) => ({ type: "response-curve", curves: [curve], smooth: true, points: [[0, 0], [0.33, 0.33], [0.67, 0.67], [1, 1]] }),
  Gain: (curve) => ({ type: "modify-curve", mode: "scale", values: { [curve]: 1 } }),
  Smoothing: (curve) => ({ type: "smooth", curves: [curve], noise: 0.01 }),
  "Dead zone": (curve) => ({ type: "dead-zone", curves: [curve], width: 0.02 }),
  "Link eyelids": () => ({ type: "link-eyelids" }),
  "Hold gaze in blinks": () => ({ type: "hold-gaze" }),
};

/** After one, the controls no longer show the settings that they were built from. */
let skippedBuilds = 0;

/** How each slider goes back to the config's value, after its own was refused. @type {WeakMap<Element, (config: Table) => void>} */
const restorers = new WeakMap();
onSettled((config) => byId("nodes").querySelectorAll("[type=range]").forEach((range) => restorers.get(range)?.(config)));

/** @param {string} label @param {Path} path @param {number} value @param {number} low @param {number} high */
function slider(label, path, value, low, high) {
  const [min, max] = [Math.min(low, value), Math.max(high, value)];
  const step = 10 ** Math.floor(Math.log10((max - min) / 100));
  const [range, output] = [make("input", { type: "range", min, max, step, value }), make("output", {}, String(value))];
  range.dataset.path = path.join(".");
  range.oninput = () => {
    output.value = range.value;
    edit([path, range.valueAsNumber]);
  };
  restorers.set(range, (config) => {
    // A section may be one table in place of a list.
    const set = path.reduce((/** @type {any} */ at, key) => (typeof key === "number" ? [at].flat() : at)?.[key], config);
    range.value = output.value = String(set ?? value);
  });
  return make("label", { className: "slider" }, make("span", {}, label), range, output);
}

/** @param {Table} node @param {Path} path @param {string} title */
function card(node, path, title) {
  /** @type {Record<string, number[]>} */
  const known = { ...(path[2] === "pose_node" && node.type !== "layers" ? { alpha: [1, 0, 1] } : {}), ...SLIDERS[node.type] };
  if (node.type === "modify-curve" && node.alpha === undefined && (node.mode ?? "blend") !== "blend") delete known.alpha;
  const keys = Object.keys({ ...known, ...node }).filter((key) => key in known || typeof node[key] === "number");
  const sliders = keys.map((key) => {
    const [usual, low, high] = known[key] ?? [0, 0, Math.max(2 * node[key], 1)];
    return slider(key.replaceAll("_", " "), [...path, key], node[key] ?? usual, low, high);
  });
  const [low, high] = node.mode === "scale" ? [0, 3] : node.mode === "add" ? [-1, 1] : [0, 1];
  const values = Object.entries(node.values ?? {}).map(([name, value]) => slider(name, [...path, "values", name], value, low, high));
  const remove = removeButton(title, () => edit([path, null]));
  const scope = [node.mode, node.bone, ...(node.curves ?? node.bones ?? [])].filter(Boolean).join(", ");
  const editor = node.type === "response-curve" ? [responseEditor(node.points, (points) => edit([[...path, "points"], points]))] : [];
  return make("div", { className: "node" }, make("h3", {}, title, remove), make("p", { className: "quiet" }, scope), ...sliders, ...values, ...editor);
}

/** @param {Settings} settings @param {number} place of the performer in the config */
export function showTuning(settings, place) {
  const performer = sections(settings.config, "performer")[place];
  const nodes = ["curve_node", "pose_node"].flatMap((section) =>
    sections(performer, section).map((node, index) => ({ node, path: ["performer", place, section, index] })),
  );
  // A control that is in use already shows its own edit, and rebuilding would take it from under the pointer.
  const list = byId("nodes");
  const focused = /** @type {?HTMLElement} */ (list.querySelector("[type=range]:focus, .response button:focus"));
  const isInUse = focused && (settings.is_changed || focused.matches(":active"));
  if (isInUse && list.querySelectorAll(".node").length === nodes.length) return void skippedBuilds++;
  fill(list, [place, nodes, settings.is_changed, skippedBuilds], () => {
    const [kind, curve] = [select(Object.keys(NEW_NODES).map((name) => [name])), make("input", { value: "jawOpen", size: 12 })];
    const path = ["performer", place, "curve_node", sections(performer, "curve_node").length];
    const add = button("Add", () => edit([path, NEW_NODES[kind.value](curve.value.trim())]));
    return [
      ...nodes.map(({ node, path }) => card(node, path, settings.nodes.find(({ type }) => type === node.type)?.title ?? node.type)),
      make("div", { className: "buttons" }, make("label", {}, "New ", kind), make("label", {}, "for ", curve), add),
    ];
  });
  const path = focused?.dataset.path;
  if (path) [...list.querySelectorAll("input")].find((input) => input.dataset.path === path)?.focus();
}
