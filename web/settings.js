// The running config: reading it, editing it in place, and saving it.

import { get, post } from "./api.js";
import { attempt, byId, setText, tell } from "./dom.js";

/**
 * @typedef {Record<string, any>} Table
 * @typedef {(string | number)[]} Path
 * @typedef {{config: Table, file: ?string, is_saved: boolean, is_changed: boolean, addresses: string[],
 *   nodes: {type: string, title: string, section: string}[], targets: {name: string, output: Table}[],
 *   input_protocols: string[], effective: Record<string, string[]>}} Settings
 */

const EDIT_INTERVAL_MS = 80;

/** @type {((settings: Settings) => void)[]} */
const listeners = [];
/** @type {((config: Table) => void)[]} */
const settledListeners = [];
/** A slider's edits wait here while an earlier one is on its way; only the newest of each is sent. */
const waiting = new Map();
let sending = Promise.resolve();

/** A section may be one table or a list of them. @param {Table | undefined} table @param {string} key @returns {Table[]} */
export function sections(table, key) {
  return [table?.[key] ?? []].flat();
}

/** @param {(settings: Settings) => void} listener */
export function onSettings(listener) {
  listeners.push(listener);
}

/** Calls back once every edit has been accepted or refused. @param {(config: Table) => void} listener */
export function onSettled(listener) {
  settledListeners.push(listener);
}

/** @param {Settings} settings */
function show(settings) {
  const isUnsaved = settings.is_changed || !settings.is_saved;
  const state = settings.is_changed ? "Unsaved changes" : settings.is_saved ? "Saved" : "Not saved yet";
  setText(byId("saved"), settings.file ? state : "This run keeps no settings");
  byId("save").hidden = !settings.file;
  byId("save").title = settings.file ?? "";
  byId("save").classList.toggle("primary", isUnsaved);
  byId("revert").hidden = !settings.is_changed;
  if (waiting.size === 0) listeners.forEach((listener) => listener(settings));
}

export async function refreshSettings() {
  show(await get("/api/config"));
}

/** Applies at once. A value of null removes the key. @param {[Path, unknown][]} changes */
export function edit(...changes) {
  for (const [path, value] of changes) waiting.set(JSON.stringify(path), { path, value });
  sending = sending.then(() => attempt(flush));
  return sending;
}

/** Unlike a refresh, an answer cannot be older than an edit that was sent. @param {Settings} settings */
function showAnswer(settings) {
  show(settings);
  if (waiting.size === 0) settledListeners.forEach((listener) => listener(settings.config));
}

async function flush() {
  const edits = [...waiting.values()];
  waiting.clear();
  if (edits.length === 0) return;
  try {
    showAnswer(await post("/api/config/edit", { edits }));
  } catch (error) {
    showAnswer(await get("/api/config"));
    throw error;
  }
  await new Promise((resolve) => setTimeout(resolve, EDIT_INTERVAL_MS));
}

/** The first Save drops the built-in inputs that are not in use. */
async function save() {
  const inputNames = (/** @type {Settings} */ { config }) => sections(config, "input").map((input) => input.name);
  const before = inputNames(await get("/api/config"));
  const after = inputNames(await post("/api/config/save"));
  const dropped = before.filter((name) => !after.includes(name));
  if (dropped.length > 0) tell(`Saved, without the inputs that were not in use: ${dropped.join(", ")}.`);
}

byId("save").onclick = () => attempt(() => sending.then(save).then(refreshSettings));
byId("revert").onclick = () => attempt(() => sending.then(() => post("/api/config/revert")).then(refreshSettings));
