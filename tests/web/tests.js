// Draws each case in WebGL 2, holds it against the desktop's picture, and posts a report.

import init, { Drawer, case_names } from "./web_tests.js";

const SIZE = 128;
const GL = WebGL2RenderingContext;

function assert(condition, message) {
  if (!condition) throw new Error(message);
}

function newContext() {
  const canvas = Object.assign(document.createElement("canvas"), { width: SIZE, height: SIZE });
  return canvas.getContext("webgl2", { antialias: false, preserveDrawingBuffer: true });
}

function greenTexture(gl) {
  const texture = gl.createTexture();
  gl.bindTexture(GL.TEXTURE_2D, texture);
  gl.texImage2D(GL.TEXTURE_2D, 0, GL.RGBA8, 1, 1, 0, GL.RGBA, GL.UNSIGNED_BYTE, new Uint8Array([0, 255, 0, 255]));
  return texture;
}

function hostProgram(gl) {
  const program = gl.createProgram();
  for (const stage of [GL.VERTEX_SHADER, GL.FRAGMENT_SHADER]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, "#version 300 es\nvoid main() {}");
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  return program;
}

/** Leaves state that would spoil the picture, and objects of the host's in every binding. */
function scramble(gl) {
  gl.useProgram(hostProgram(gl));
  gl.bindVertexArray(gl.createVertexArray());
  for (let unit = 0; unit < 32; unit++) {
    gl.activeTexture(GL.TEXTURE0 + unit);
    greenTexture(gl);
    gl.bindSampler(unit, gl.createSampler());
  }
  for (const target of [GL.ARRAY_BUFFER, GL.COPY_READ_BUFFER, GL.COPY_WRITE_BUFFER, GL.PIXEL_UNPACK_BUFFER]) {
    gl.bindBuffer(target, gl.createBuffer());
  }
  gl.bindBufferRange(GL.TRANSFORM_FEEDBACK_BUFFER, 0, gl.createBuffer(), 16, 32);
  for (const name of [GL.UNPACK_FLIP_Y_WEBGL, GL.UNPACK_PREMULTIPLY_ALPHA_WEBGL, GL.UNPACK_SKIP_ROWS]) {
    gl.pixelStorei(name, 1);
  }
  for (const name of [GL.BLEND, GL.CULL_FACE, GL.POLYGON_OFFSET_FILL, GL.RASTERIZER_DISCARD]) {
    gl.enable(name);
  }
  gl.blendFuncSeparate(GL.DST_COLOR, GL.ONE, GL.ZERO, GL.SRC_COLOR);
  gl.colorMask(true, false, true, false);
  gl.cullFace(GL.FRONT);
  gl.depthFunc(GL.NEVER);
  gl.depthMask(false);
  gl.polygonOffset(3, 1e6);
}

function snapshot(gl) {
  const names = Object.keys(GL).filter((name) => /_BINDING$|^UNPACK_|^BLEND_(SRC|DST|EQUATION)/.test(name));
  names.push("ACTIVE_TEXTURE", "BLEND", "COLOR_WRITEMASK", "CULL_FACE", "CULL_FACE_MODE", "CURRENT_PROGRAM", "DEPTH_FUNC");
  names.push("DEPTH_TEST", "DEPTH_WRITEMASK", "DITHER", "FRONT_FACE", "POLYGON_OFFSET_UNITS", "RASTERIZER_DISCARD");
  const state = names.filter((name) => !/ATTRIB|BLOCK/.test(name)).map((name) => [name, gl.getParameter(GL[name])]);

  for (const name of ["BINDING", "START", "SIZE"]) {
    state.push([name, gl.getIndexedParameter(GL[`TRANSFORM_FEEDBACK_BUFFER_${name}`], 0)]);
  }
  const active = gl.getParameter(GL.ACTIVE_TEXTURE);
  for (let unit = 0; unit < 32; unit++) {
    gl.activeTexture(GL.TEXTURE0 + unit);
    for (const name of ["TEXTURE_BINDING_2D", "TEXTURE_BINDING_2D_ARRAY", "SAMPLER_BINDING"]) {
      state.push([`${name} ${unit}`, gl.getParameter(GL[name])]);
    }
  }
  gl.activeTexture(active);
  return state.map(([name, value]) => [name, Array.isArray(value) ? String(value) : value]);
}

/** Allows for rounding, and for the pixels on edges and lines, where rasterisers may differ. */
async function assertLikeDesktop(gl, name) {
  const expected = new Uint8Array(await (await fetch(`${name}.rgba`)).arrayBuffer());
  const found = new Uint8Array(expected.length);
  gl.readPixels(0, 0, SIZE, SIZE, GL.RGBA, GL.UNSIGNED_BYTE, found);
  assert(gl.getError() === GL.NO_ERROR, "there is a GL error");

  let covered = 0;
  let wrong = 0;
  for (let pixel = 0; pixel < SIZE * SIZE; pixel++) {
    const flipped = (SIZE - 1 - Math.floor(pixel / SIZE)) * SIZE + (pixel % SIZE);
    covered += expected[4 * pixel + 3] > 0;
    wrong += [0, 1, 2, 3].some((channel) => Math.abs(expected[4 * pixel + channel] - found[4 * flipped + channel]) > 6);
  }
  const summary = `${wrong} of ${covered} pixels differ`;
  assert(covered > 500 && wrong <= 0.03 * covered, summary);
  return summary;
}

async function drawsCase(name) {
  const gl = newContext();
  const green = greenTexture(gl);
  const drawer = new Drawer(gl, name);
  scramble(gl);
  const before = snapshot(gl);

  drawer.draw(green);
  const error = drawer.read_back_error();
  assert(error < 1e-3, `a vertex is ${error} off`);
  assert(drawer.skinned_buffer() instanceof WebGLBuffer, "the skin cache has no buffer");
  drawer.destroy();

  const changed = snapshot(gl).filter(([, value], index) => value !== before[index][1]);
  assert(name === "unrestored" || changed.length === 0, `changed: ${changed.map(([setting]) => setting)}`);
  return assertLikeDesktop(gl, name);
}

async function survivesLoss(drawsWhileLost) {
  const gl = newContext();
  const drawer = new Drawer(gl, "feedback");
  const green = greenTexture(gl);
  drawer.draw(green);
  drawer.read_back_error();

  const next = (type) => new Promise((resolve) => gl.canvas.addEventListener(type, resolve));
  const extension = gl.getExtension("WEBGL_lose_context");
  const lost = next("webglcontextlost");
  gl.canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
  extension.loseContext();
  await lost;
  if (drawsWhileLost) {
    const failure = await Promise.try(() => drawer.draw(green)).catch(String);
    assert(failure?.includes("context is lost"), `while lost: ${failure}`);
  }

  await new Promise((resolve) => setTimeout(resolve));
  extension.restoreContext();
  await next("webglcontextrestored");
  drawer.draw(greenTexture(gl));
  assert(drawer.read_back_error() < 1e-3, "the kept scene is wrong");
  return assertLikeDesktop(gl, "feedback");
}

async function pageTakesFiles() {
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html", width: 320, height: 240 });
  document.body.append(frame);
  async function expectText(id, words) {
    const text = () => frame.contentDocument.getElementById(id)?.textContent;
    for (let tries = 0; !text()?.includes(words); tries++) {
      assert(tries < 300, `#${id} says "${text()}", and not "${words}"`);
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
  }
  function drop(files) {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
    frame.contentWindow.dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }

  await expectText("statistics", "in view");
  const slider = Object.assign(frame.contentDocument.getElementById("slider"), { value: 0 });
  slider.dispatchEvent(new Event("input"));
  await expectText("statistics", "1 in view");
  drop({ "<b>.glb": "glTF, but not really" });
  await expectText("message", "<b>.glb");
  drop({ "a.obj": "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n" });
  await expectText("message", "gone.mtl");
  await expectText("statistics", " 1 triangles");
  frame.remove();
  return "";
}

await init();
const tests = case_names().map((name) => [name, () => drawsCase(name)]);
tests.push(["loss", () => survivesLoss(true)], ["unseen loss", () => survivesLoss(false)], ["page", pageTakesFiles]);

const report = [];
for (const [name, test] of tests) {
  report.push(await test().then((note) => `ok ${name}: ${note}`, (error) => `FAILED ${name}: ${error}`));
}
await fetch("report", { method: "POST", body: report.join("\n") });
