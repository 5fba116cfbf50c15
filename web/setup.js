// The choices that need no text editor: target app, model, mirroring, face only, and more phones and outputs.

import { performerPath, post } from "./api.js";
import { attempt, button, byId, fill, make, select } from "./dom.js";
import { edit, refreshSettings, sections } from "./settings.js";

/** @import { Path, Settings, Table } from "./settings.js" */

/** @type {Record<string, string>} */
const TARGET_LABELS = {
  "vmc-app": "Any VMC app",
  vseeface: "VSeeFace",
  warudo: "Warudo",
  vnyan: "VNyan",
  evmc4u: "Unity (EVMC4U)",
  godot: "Godot",
  "vtube-studio": "VTube Studio",
  vrchat: "VRChat",
  unreal: "Unreal (MetaHuman)",
  "unreal-vrm4u": "Unreal (VRM4U)",
  "unreal-json": "Unreal (JSON Live Link)",
  ifacialmocap: "An iFacialMocap app",
};

/** @param {Settings} settings @param {number} place of the performer in the config */
export function showSetup(settings, place) {
  const { config } = settings;
  currentConfig = config;
  const performer = sections(config, "performer")[place] ?? {};
  const name = performer.name ?? "main";
  const [inputs, outputs] = [sections(config, "input"), sections(config, "output")];
  const targets = Object.keys(TARGET_LABELS).flatMap((key) => settings.targets.filter((target) => target.name === key));
  const choices = targets.map((target) => [target.name, TARGET_LABELS[target.name]]);
  /** @param {string} key @param {number} [replaced] the place of the output that it stands in for */
  const outputFor = (key, replaced) => {
    const usual = { ...targets.find((target) => target.name === key)?.output, performer: name };
    return apart(usual, sections(currentConfig, "output").filter((_, index) => index !== replaced), sections(currentConfig, "input"));
  };

  const first = outputs.findIndex((output) => (output.performer ?? name) === name);
  const output = outputs[first];
  const ownInputs = [...inputs.keys()].filter((index) => performer.inputs?.includes(inputs[index].name ?? inputs[index].protocol) ?? true);
  const isMirrored = ownInputs.some((index) => inputs[index].mirror);

  fill(byId("setup"), [place, first, output?.protocol, performer.avatar, ownInputs], () => {
    const app = select([["", "Something else"], ...choices]);
    app.name = "target";
    app.onchange = () => {
      if (!app.value) return;
      const chosen = withOwnChoices(outputFor(app.value, first), currentOutput, targets.map((target) => target.output));
      edit(...replacing(first < 0 ? outputs.length : first, currentOutput, chosen));
    };
    const model = make("input", { type: "file", accept: ".vrm" });
    model.onchange = () => attempt(async () => {
      const file = model.files?.[0];
      if (file) await post(performerPath(name, "avatar"), file, { name: file.name }).then(refreshSettings);
    });
    const mirror = make("input", { type: "checkbox", name: "mirror" });
    mirror.onchange = () => ownInputs.forEach((index) => edit([["input", index, "mirror"], mirror.checked || null]));
    const faceOnly = make("input", { type: "checkbox", name: "face-only", disabled: output?.protocol !== "vmc" });
    faceOnly.title = "For a VMC app that tracks the body itself";
    faceOnly.onchange = () => edit([["output", first, "bones"], faceOnly.checked ? "head" : null]);
    const modelLabel = performer.avatar ? `Model (${performer.avatar.split(/[\\/]/).pop()})` : "Model (VRM)";
    return /** @type {const} */ ([["Send to", app], [modelLabel, model], ["Mirror", mirror], ["Face only", faceOnly]]).map((field) => make("label", {}, make("span", {}, field[0]), field[1]));
  });
  currentOutput = output;
  const isLike = (/** @type {Table} */ other) => ["protocol", "profile"].every((key) => other[key] === output?.[key]);
  const alike = targets.filter((target) => isLike(target.output)).map((target) => target.name);
  if (!alike.includes(field("target").value)) field("target").value = alike[0] ?? "";
  field("mirror").checked = isMirrored;
  field("face-only").checked = ["head", "face", "none"].includes(output?.bones);

  fill(byId("add"), [name, inputs.length, outputs.map(({ to }) => to)], () => [phoneForm(config), outputForm(outputs.length, choices, outputFor)]);
}

/** @type {Table | undefined} */
let currentOutput;
/** @type {Table | undefined} */
let currentConfig;

/** The port of an address, which may be written as a port alone. @param {unknown} address */
function portOf(address) {
  return Number(String(address).split(":").pop());
}

/**
 * Two faces must not meet in one app. Unreal has one port and tells them by subject; another app gets the next free port.
 * @param {Table} output @param {Table[]} others @param {Table[]} inputs @returns {Table}
 */
function apart(output, others, inputs) {
  const host = output.to?.replace(/:\d+$/, "");
  const neighbours = others.filter(({ to }) => [`${host}:`, "localhost:", ":", ""].includes(String(to).replace(/\d+$/, "")));
  let port = portOf(output.to);
  if (!neighbours.some(({ to }) => portOf(to) === port)) return output;
  if (output.subject) return { ...output, subject: output.performer };
  const taken = [...neighbours.map(({ to }) => to), ...inputs.map(({ listen }) => listen)].map(portOf);
  while (taken.includes(port)) port++;
  return { ...output, to: `${host}:${port}` };
}

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (byId("setup").querySelector(`[name="${name}"]`));
}

/** Another app does not undo an address that the user typed, or "face only". @param {Table} output @param {Table | undefined} old @param {Table[]} presets */
function withOwnChoices(output, old, presets) {
  const isSameProtocol = old?.protocol === output.protocol;
  const kept = isSameProtocol && old?.bones === "head" ? { ...output, bones: old.bones } : output;
  if (!old?.to || !output.to || presets.some(({ to }) => to === old.to)) return kept;
  return { ...kept, to: isSameProtocol ? old.to : output.to.replace("127.0.0.1", () => old.to.replace(/^\w+:\/\/|:\d+$/g, "")) };
}

/** Key by key, so that the section keeps its place and its comments. @param {number} place @param {Table | undefined} old @param {Table} output @returns {[Path, unknown][]} */
function replacing(place, old, output) {
  if (!old) return [[["output", place], output]];
  return Object.keys({ ...old, ...output }).map((key) => [["output", place, key], output[key] ?? null]);
}

/** A phone gets a port and a performer of its own, so that two faces never mix. @param {Table} config */
function phoneForm(config) {
  const [inputs, performers] = [sections(config, "input"), sections(config, "performer")];
  const name = make("input", { value: `guest${performers.length > 1 ? performers.length : ""}`, size: 10 });
  const port = make("input", { value: String(11112 + inputs.length), size: 5, inputMode: "numeric" });
  const add = () => {
    const earlier = inputs.map((input) => input.name ?? input.protocol);
    const first = { name: performers[0]?.name ?? "main", inputs: performers[0]?.inputs ?? earlier };
    /** @type {[Path, unknown][]} */
    const changes = performers.length > 0 ? [[["performer", 0, "inputs"], first.inputs]] : [[["performer", 0], first]];
    sections(config, "output").forEach((output, index) => changes.push([["output", index, "performer"], output.performer ?? first.name]));
    return edit(
      ...changes,
      [["input", inputs.length], { name: name.value, protocol: "auto", listen: `0.0.0.0:${port.value}` }],
      [["performer", Math.max(performers.length, 1)], { name: name.value, inputs: [name.value] }],
    );
  };
  return make("div", { className: "buttons" }, make("label", {}, "Name ", name), make("label", {}, "Port ", port), button("Add phone", add));
}

/** @param {number} place @param {string[][]} choices @param {(key: string) => Table} outputFor */
function outputForm(place, choices, outputFor) {
  const [app, address] = [select(choices), make("input", { size: 16 })];
  app.onchange = () => {
    const output = outputFor(app.value);
    address.value = output.to ?? output.listen ?? "";
  };
  app.onchange(new Event("change"));
  const add = () => {
    const output = outputFor(app.value);
    return edit([["output", place], { ...output, [output.listen ? "listen" : "to"]: address.value }]);
  };
  return make("div", { className: "buttons" }, make("label", {}, "App ", app), make("label", {}, "Address ", address), button("Add output", add));
}
