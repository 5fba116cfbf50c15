// Building the page. Strings only ever become text nodes, so a name can never be markup.

const MESSAGE_MS = 8000;
let messageTimer = 0;

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Record<string, unknown>} properties @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** Leaves equal text alone, so that a selection stays and screen readers keep quiet. @param {Node} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/** Rebuilds only when `data` has changed, which keeps the focus. @param {Element} parent @param {unknown} data @param {() => Node[]} build */
export function fill(parent, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(parent) === key) return;
  shown.set(parent, key);
  parent.replaceChildren(...build());
}

/** Runs what the user asked for, and shows why if it fails. @param {() => unknown} action */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    tell(error instanceof Error ? error.message : String(error), true);
  }
}

/** Shows a message for a few seconds. @param {string} text */
export function tell(text, isError = false) {
  const message = byId("message");
  message.textContent = text;
  message.classList.toggle("error", isError);
  message.hidden = false;
  clearTimeout(messageTimer);
  messageTimer = window.setTimeout(() => (message.hidden = true), MESSAGE_MS);
}

/** @param {string} label @param {() => unknown} action @param {Record<string, unknown>} [properties] */
export function button(label, action, properties = {}) {
  return make("button", { type: "button", onclick: () => attempt(action), ...properties }, label);
}

/** The second half of a double click would remove whatever moved up. @param {string} what @param {() => unknown} action */
export function removeButton(what, action) {
  const onclick = (/** @type {MouseEvent} */ event) => event.detail <= 1 && attempt(action);
  return button("Remove", action, { className: "small", ariaLabel: `Remove ${what}`, onclick });
}

/** @param {string[][]} choices pairs of a value and its label @param {string} [value] */
export function select(choices, value) {
  return make("select", {}, ...choices.map(([key, label]) => make("option", { value: key, selected: key === value }, label ?? key)));
}

/** @param {HTMLElement} canvas */
export function brushOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (/** @type {HTMLCanvasElement} */ (canvas).getContext("2d"));
}

/** @param {CanvasRenderingContext2D} brush @param {number[][]} points @param {string} colour @param {number} width */
export function stroke(brush, points, colour, width) {
  Object.assign(brush, { strokeStyle: colour, lineWidth: width, lineCap: "round", lineJoin: "round" });
  brush.beginPath();
  for (const [x, y] of points) brush.lineTo(x, y);
  brush.stroke();
}

/** @param {string} name of a colour in style.css */
export function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
