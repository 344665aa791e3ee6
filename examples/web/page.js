// @ts-check
// Connects the page's controls to the crowd. `?time=T` draws a single frame at that time.

import init, { Crowd } from "./web.js";

const MODEL_FILE = /\.(glb|gltf|vrm|obj|wrl|x3d)$/i;
/** The radians turned by a drag as long as the page is high. */
const ORBIT_RATE = 4;
const ZOOM_PER_NOTCH = 1.12;
/** In seconds. A tab that was hidden does not catch up. */
const LONGEST_TIME_STEP = 0.25;

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const slider = /** @type {HTMLInputElement} */ (document.querySelector("#slider"));
const picker = /** @type {HTMLInputElement} */ (document.querySelector("#picker"));

/** @param {string} id @param {string} text */
function show(id, text) {
  /** @type {HTMLElement} */ (document.getElementById(id)).textContent = text;
}

/** @param {unknown} error */
function showError(error) {
  show("message", error instanceof Error ? error.message : String(error));
}

/** @param {Crowd} crowd */
function applyCount(crowd) {
  const count = Math.round(10 ** slider.valueAsNumber);
  show("count", String(count));
  crowd.set_count(count);
}

/** @param {Crowd} crowd @param {File[]} files */
async function load(crowd, files) {
  const model = files.find((file) => MODEL_FILE.test(file.name)) ?? files[0];
  if (!model) return;

  /** @type {Map<string, ArrayBuffer>} */
  const contents = new Map();
  for (const file of files) {
    contents.set(file.name, await file.arrayBuffer());
  }
  show("message", crowd.load(model.name, contents).join("\n"));
}

/** @param {Crowd} crowd */
function listen(crowd) {
  slider.addEventListener("input", () => applyCount(crowd));
  picker.addEventListener("change", () => load(crowd, [...(picker.files ?? [])]).catch(showError));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    load(crowd, [...(event.dataTransfer?.files ?? [])]).catch(showError);
  });

  canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  canvas.addEventListener("pointermove", (event) => {
    const radiansPerPixel = ORBIT_RATE / canvas.clientHeight;
    if (event.buttons) crowd.turn(-event.movementX * radiansPerPixel, event.movementY * radiansPerPixel);
  });
  canvas.addEventListener("wheel", (event) => crowd.zoom(ZOOM_PER_NOTCH ** Math.sign(event.deltaY)), { passive: true });

  // Without this the browser never gives a lost context back.
  canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
}

/** @param {Crowd} crowd @param {number} seconds */
function draw(crowd, seconds) {
  const width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) {
    canvas.width = width;
    canvas.height = height;
  }
  try {
    show("statistics", crowd.frame(seconds));
  } catch (error) {
    show("statistics", String(error));
  }
}

/** @param {Crowd} crowd @param {number} last The time of the frame before, in milliseconds. */
function animate(crowd, last) {
  requestAnimationFrame((now) => {
    draw(crowd, Math.min(Math.max(now - last, 0) / 1000, LONGEST_TIME_STEP));
    animate(crowd, now);
  });
}

async function start() {
  const time = new URLSearchParams(location.search).get("time");
  const gl = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: time !== null });
  if (!gl) throw new Error("This browser has no WebGL 2.");

  await init();
  const crowd = new Crowd(gl);
  applyCount(crowd);
  listen(crowd);
  if (time === null) {
    animate(crowd, performance.now());
  } else {
    draw(crowd, Number(time));
  }
}

start().catch(showError);
