// The banner: what to type into the phone, and whether it has worked.

import { button, byId, fill, make, select, setText } from "./dom.js";
import { edit, sections } from "./settings.js";

/** @import { Status } from "./api.js" @import { Settings } from "./settings.js" */

/** @type {Record<string, {protocol: string, steps: string[], mustBeCalled?: boolean, port?: number}>} */
const APPS = {
  "Live Link Face": {
    protocol: "live-link-face",
    steps: ["Choose the capture mode Live Link (ARKit).", "In Settings, Live Link, add a target with this address and port.", "Switch on Stream Head Rotation, and tap LIVE."],
  },
  "VTube Studio": {
    protocol: "vtube-studio",
    mustBeCalled: true,
    steps: ["In the app's settings, switch on 3rd Party PC Clients.", "Type the address that the app shows below."],
  },
  iFacialMocap: {
    protocol: "ifacialmocap",
    mustBeCalled: true,
    port: 49983,
    steps: ["Open the app, and close other programs that receive it.", "Type the address at the top of its screen below."],
  },
  MeowFace: { protocol: "vtube-studio", steps: ["Type this address and port into the app.", "Start tracking."] },
  "Face Cap": { protocol: "face-cap", steps: ["Open Live Mode.", "Type this address and port, and connect."] },
  "OpenSeeFace (webcam)": { protocol: "openseeface", steps: ["Start its facetracker on this PC. It sends here by itself."] },
};

const apps = select(Object.keys(APPS).map((name) => [name]));
byId("app").replaceWith(apps);

/** @param {string} state @param {string} headline */
function announce(state, headline) {
  const banner = byId("banner");
  if (banner.dataset.state !== state && state !== "offline") byId("steps").toggleAttribute("open", state !== "tracking");
  banner.dataset.state = state;
  setText(byId("headline"), headline);
}

export function showOffline() {
  announce("offline", "facewire is not running. Trying again…");
}

/** @param {Status} status @param {Settings} settings @param {number} performer its place in the config */
export function showConnection(status, settings, performer) {
  const own = sections(settings.config, "performer")[performer]?.inputs;
  const inputs = status.inputs.filter((input) => own?.includes(input.name) ?? true);
  const heard = inputs.find((input) => input.state === "tracking") ?? inputs.find((input) => input.state === "no-face");
  if (heard) {
    const who = heard.subject ?? heard.sender ?? heard.name;
    announce("tracking", heard.state === "tracking" ? `Tracking ${who}` : `Connected to ${who}, but it sees no face`);
  } else {
    announce("waiting", inputs.some((input) => input.frames > 0) ? "The tracker has stopped sending" : "Type this into your phone");
  }

  const app = APPS[apps.value];
  const open = inputs.filter((input) => input.listen);
  const input = heard ?? open.find(({ protocol }) => protocol === app.protocol) ?? open.find(({ protocol }) => protocol === "auto") ?? open[0];
  const [, bound, port] = input?.listen?.match(/^(.*):(\d+)$/) ?? [];
  const hosts = ["0.0.0.0", "[::]"].includes(bound) ? settings.addresses : [bound];
  const part = (/** @type {string} */ name, /** @type {string} */ value) => make("span", {}, name, make("b", {}, value));
  fill(byId("address"), [hosts[0], port], () => (port ? [part("Address", hosts[0] ?? "no network"), new Text(" "), part("Port", port)] : []));
  const others = hosts.length > 1 ? ` If that fails, try ${hosts.slice(1).join(" or ")}.` : "";
  setText(byId("banner-note"), heard ? "" : `The phone must be on the same network as this PC.${others}`);
  fill(byId("app-steps"), app.steps, () => app.steps.map((step) => make("li", {}, step)));
  const place = status.inputs.indexOf(input);
  fill(byId("app-extra"), [apps.value, place], () => (app.mustBeCalled && input ? [callForm(place, app.port)] : []));
}

/** @param {number} input @param {number} [port] the only one that the app answers to */
function callForm(input, port) {
  const address = make("input", { placeholder: "192.168.1.20", size: 15 });
  const call = () => {
    if (port) edit([["input", input, "listen"], `0.0.0.0:${port}`]);
    return edit([["input", input, "phone"], address.value.trim() || null]);
  };
  return make("div", { className: "buttons" }, make("label", {}, "The phone's address ", address), button("Connect", call));
}
