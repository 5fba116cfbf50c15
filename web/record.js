// Recording takes.

import { post } from "./api.js";
import { attempt, byId, setText } from "./dom.js";
import { edit } from "./settings.js";

/** @import { Status } from "./api.js" */

const BUFFER_SECONDS = 60;
let lastSaved = "";

/** @param {string} action */
function ask(action) {
  const slate = /** @type {HTMLInputElement} */ (byId("slate")).value.trim();
  return post(`/api/record/${action}`, slate && action !== "stop" ? { slate } : {});
}

/** @param {Status} status */
export function showRecording({ recording, takes, phones }) {
  const isActive = recording?.active ?? false;
  byId("recording-light").hidden = !isActive;
  setText(byId("recording-light"), `● Recording ${recording?.seconds.toFixed(0)} s`);
  setText(byId("record"), isActive ? "Stop" : "Record");
  byId("record").onclick = () => attempt(() => ask(isActive ? "stop" : "start").then(() => (lastSaved = "")));

  const isBuffering = (takes?.buffer_seconds ?? 0) > 0;
  setText(byId("last-minute"), isBuffering ? "Save the last minute" : "Keep the last minute ready");
  const save = () => ask("save").then((answer) => (lastSaved = `Saved ${answer.recording.file}.`));
  byId("last-minute").onclick = () => attempt(isBuffering ? save : () => edit([["record", "buffer"], BUFFER_SECONDS]));

  const take = recording && (recording.error ? `The recording failed: ${recording.error}.` : `${isActive ? "Writing" : "Saved"} ${recording.file}.`);
  const space = takes?.free_bytes == null ? "" : `${(takes.free_bytes / 1e9).toFixed(1)} GB free.`;
  const others = phones.map(({ address, state }) => `Phone ${address}: ${state.replace("-", " ")}.`);
  setText(byId("take"), [lastSaved || take, space, ...others].filter(Boolean).join(" "));
}
