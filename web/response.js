// An editor for a response curve: points to drag, or to move with the arrow keys.

import { brushOf, colour, make, stroke } from "./dom.js";

const MAX_POINTS = 64;
const KEY_STEP = 0.02;
const GAP = 0.01;

/** @param {number[][]} initial @param {(points: number[][]) => void} onChange */
export function responseEditor(initial, onChange) {
  const points = initial.map((point) => [...point]);
  const [low, high] = [Math.min(0, ...points.flat()), Math.max(1, ...points.flat())];
  const share = (/** @type {number} */ value) => (value - low) / (high - low);
  const within = (/** @type {number[]} */ ...[value, min, max]) => Number(Math.max(min, Math.min(value, max)).toFixed(3));
  const canvas = make("canvas", { width: 600, height: 340 });
  const editor = make("div", { className: "response", title: "Double-click adds a point; Delete removes one" }, canvas);
  /** @type {HTMLButtonElement[]} */
  const handles = [];

  const draw = () => {
    const brush = brushOf(canvas);
    brush.reset();
    stroke(brush, [[0, canvas.height], [canvas.width, 0]], colour("line"), 2);
    stroke(brush, points.map(([x, y]) => [share(x) * canvas.width, (1 - share(y)) * canvas.height]), colour("accent"), 4);
    points.forEach(([x, y], index) => {
      Object.assign(handles[index].style, { left: `${100 * share(x)}%`, bottom: `${100 * share(y)}%` });
      handles[index].ariaLabel = `Point: ${x} becomes ${y}`;
    });
  };
  const changed = () => {
    draw();
    onChange(points);
  };
  /** @param {number} index @param {number[]} to */
  const move = (index, [x, y]) => {
    const [min, max] = [(points[index - 1]?.[0] ?? low - GAP) + GAP, (points[index + 1]?.[0] ?? high + GAP) - GAP];
    points[index] = [within(x, min, max), within(y, low, high)];
    changed();
  };
  /** @param {MouseEvent} event */
  const placeOf = ({ clientX, clientY }) => {
    const { left, bottom, width, height } = editor.getBoundingClientRect();
    return [(clientX - left) / width, (bottom - clientY) / height].map((part) => low + part * (high - low));
  };
  /** @param {number} at */
  const addHandle = (at) => {
    const handle = make("button", { type: "button" });
    handle.onpointerdown = (event) => {
      handle.focus();
      handle.setPointerCapture(event.pointerId);
    };
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && move(handles.indexOf(handle), placeOf(event));
    handle.onkeydown = (event) => {
      const index = handles.indexOf(handle);
      const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
      if (step) {
        event.preventDefault();
        move(index, points[index].map((value, axis) => value + KEY_STEP * step[axis]));
      } else if (event.key === "Delete" && points.length > 2) {
        [points, handles].forEach((list) => list.splice(index, 1));
        handles[Math.max(index - 1, 0)].focus();
        handle.remove();
        changed();
      }
    };
    editor.insertBefore(handle, handles[at] ?? null);
    handles.splice(at, 0, handle);
    return handle;
  };
  canvas.ondblclick = (event) => {
    const point = placeOf(event);
    if (points.length === MAX_POINTS || points.some(([x]) => Math.abs(x - point[0]) < 2 * GAP)) return;
    const index = points.filter(([x]) => x < point[0]).length;
    points.splice(index, 0, point);
    addHandle(index).focus();
    move(index, point);
  };
  points.forEach((_, index) => addHandle(index));
  draw();
  return editor;
}
