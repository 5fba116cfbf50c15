// The dashboard: follows the live feed and hands each message to the part of the page that shows it.

import { follow, performerPath, url } from "./api.js";
import { showAvatar } from "./avatar3d.js";
import { offerCalibration } from "./calibration.js";
import { showConnection, showOffline } from "./connect.js";
import { drawCurves, forgetCurves, noteCurves } from "./curves.js";
import { attempt, byId, fill, make, setText } from "./dom.js";
import { showFindings, showFlow } from "./flow.js";
import { showReactions } from "./reactions.js";
import { showRecording } from "./record.js";
import { onSettings, refreshSettings, sections } from "./settings.js";
import { showSetup } from "./setup.js";
import { drawSketch } from "./sketch.js";
import { showTuning } from "./tuning.js";

/** @import { Moment, Status } from "./api.js" @import { Settings } from "./settings.js" */

const DOCTOR_INTERVAL_MS = 2000;

const choice = /** @type {HTMLSelectElement} */ (byId("performer"));
/** @type {Settings | undefined} */
let settings;
/** @type {Moment | undefined} */
let undrawn;
/** @type {Set<string> | undefined} */
let effective;
/** @type {Awaited<ReturnType<typeof showAvatar>> | undefined} */
let avatar;
let [performer, avatarId, reloads, isOnline] = ["", "", -1, false];

function place() {
  return Math.max(sections(settings?.config, "performer").findIndex((section) => (section.name ?? "main") === performer), 0);
}

function showSettings() {
  if (!settings) return;
  const names = settings.effective[performer];
  effective = names && new Set(names);
  showSetup(settings, place());
  showTuning(settings, place());
}

/** @param {Status} status */
function showStatus(status) {
  const names = status.performers.map(({ name }) => name);
  const shown = status.performers.find(({ name }) => name === performer) ?? status.performers[0];
  if (!shown) return;
  if (shown.name !== performer || status.reloads !== reloads) {
    [performer, reloads] = [shown.name, status.reloads];
    attempt(refreshSettings);
  }
  fill(choice, names, () => names.map((name) => make("option", { selected: name === performer }, name)));
  byId("performer-choice").hidden = names.length < 2;
  byId("obs").setAttribute("href", url(`/view/${encodeURIComponent(performer)}`));
  if (settings) showConnection(status, settings, place());
  showFlow(status, shown);
  showReactions(status, shown, sections(settings?.config, "performer")[place()]);
  showRecording(status);
}

/** @param {string} name @param {string} id changes with the model */
async function loadAvatar(name, id) {
  if (avatarId === id) return;
  avatarId = id;
  avatar?.dispose();
  avatar = undefined;
  // A canvas keeps its first WebGL context for good, so each model gets a new one.
  const canvas = /** @type {HTMLCanvasElement} */ (byId("avatar").cloneNode());
  byId("avatar").replaceWith(canvas);
  canvas.hidden = false;
  setText(byId("avatar-note"), "Loading the model…");
  try {
    const loaded = await showAvatar(canvas, { url: url(performerPath(name, "avatar")), framing: "bust" });
    if (!canvas.isConnected) return loaded.dispose();
    avatar = loaded;
    setText(byId("avatar-note"), "");
  } catch (error) {
    canvas.hidden = true;
    setText(byId("avatar-note"), error instanceof Error ? error.message : String(error));
  }
}

function draw() {
  if (!undrawn) return;
  drawCurves(undrawn, effective);
  drawSketch(undrawn);
  avatar?.setPose(undrawn.pose);
  undrawn = undefined;
}

let wantedAvatar = "";
const reconnect = follow(() => /** @type {Record<string, string>} */ (performer ? { performer } : {}), {
  open() {
    [isOnline, reloads] = [true, -1];
    forgetCurves();
  },
  close() {
    // The performer may be gone from the bridge that comes back.
    if (!isOnline) performer = "";
    isOnline = false;
    showOffline();
  },
  message(message) {
    if (message.type === "status") {
      showStatus(message.status);
    } else if (message.type === "avatar") {
      wantedAvatar = message.id;
    } else if (message.type === "pose") {
      loadAvatar(message.pose.performer, wantedAvatar);
      noteCurves(message);
      if (!undrawn) requestAnimationFrame(draw);
      undrawn = message;
    }
  },
});

choice.onchange = () => {
  performer = choice.value;
  showSettings();
  reconnect();
};
onSettings((latest) => {
  settings = latest;
  showSettings();
});
offerCalibration(() => performer);
// A failure here is the lost connection, which the banner shows.
setInterval(() => isOnline && !document.hidden && showFindings().catch(() => {}), DOCTOR_INTERVAL_MS);
