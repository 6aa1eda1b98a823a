// Runs c3's own Python, by Pyodide, for engine.js. `Questions` in browser.py does the work.

import { DownloadError, Downloads } from "./worker-downloads.js";
import { Kernel } from "./worker-kernel.js";

const LISTEN_MS = 25; // How often the work in hand looks for a message.
const SIGINT = 2;

let downloads, questions, bell;
let nextListen = Infinity;
const inbox = [];

// Each step of the work is a task of its own, so that messages are read between steps.
const steps = new MessageChannel();
let isScheduled = false;

function schedule() {
  if (questions && !isScheduled) steps.port2.postMessage((isScheduled = true));
}

steps.port1.onmessage = () => {
  isScheduled = false;
  try {
    step();
  } catch (error) {
    fail(error);
  }
};

onmessage = ({ data }) => {
  if (data.start) return start(data.start).catch(fail);
  bell = data.bell;
  inbox.push(data);
  schedule();
};

function fail(error) {
  postMessage({ failed: error instanceof DownloadError ? error.message : `c3 failed in this browser: ${error}` });
}

async function start({ base, first, forAgent }) {
  downloads = new Downloads(base);
  const files = await downloads.fetchAll(first, (loading) => postMessage({ loading }));
  const pyodide = await startPyodide(files, base);
  await install(pyodide, files.c3);
  const host = {
    // An agent's check would start again after each download, so its worker waits for them.
    file: (url, size) => (forAgent ? downloads.fetchNow({ url, size }) : downloads.ready.get(url)),
    kernel: (code, tableWords) => new Kernel(code, tableWords),
    post: (json) => postMessage(JSON.parse(json)),
  };
  questions = pyodide.pyimport("c3.cli.web.browser").Questions(host, forAgent);
  if (!forAgent && exists(URL.createObjectURL(new Blob()))) pyodide.setInterruptBuffer(interruption);
  postMessage({ loading: null });
  schedule();
}

/** From files that are here already. So the host need not know their types. */
async function startPyodide({ loader, module, wasm, library, lock }, indexURL) {
  const importFrom = (bytes) => import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));
  const [{ loadPyodide }, { default: createPyodideModule }] = await Promise.all([loader, module].map(importFrom));
  const usualFetch = fetch;
  const headers = { "Content-Type": "application/wasm" };
  self.fetch = async (url) => (`${url}`.endsWith(".wasm") ? new Response(wasm, { headers }) : new Response(library));
  // Pyodide only logs it if this browser cannot run its code, and then waits for ever.
  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = (...given) => instantiateStreaming(...given).catch(fail);
  const lockFileContents = new TextDecoder().decode(lock);
  const env = { C3_DB: "/tables" }; // There are none, but c3 must not look for the user's data folder.
  const pyodide = await loadPyodide({ indexURL, packageBaseUrl: indexURL, createPyodideModule, lockFileContents, env });
  self.fetch = usualFetch;
  return pyodide;
}

/** The bundle is compressed JSON, from the path of each file to its text. */
async function install({ FS, runPython }, bundle) {
  const text = new Response(bundle).body.pipeThrough(new DecompressionStream("gzip"));
  const folder = runPython("import site; site.getsitepackages()[0]");
  for (const [path, source] of Object.entries(await new Response(text).json())) {
    FS.mkdirTree(`${folder}/${path.slice(0, path.lastIndexOf("/"))}`);
    FS.writeFile(`${folder}/${path}`, source);
  }
}

function step() {
  for (const { ask, drop } of inbox.splice(0)) {
    if (ask) questions.ask(ask.id, ask.url, ask.body);
    else questions.drop(drop);
  }
  nextListen = performance.now() + LISTEN_MS;
  const { isIdle, id, needs } = JSON.parse(questions.step());
  nextListen = Infinity;
  if (needs) fetchFor(id, needs);
  if (!isIdle) schedule();
}

async function fetchFor(id, file) {
  try {
    await downloads.fetch(file);
    questions.resume(id);
    schedule();
  } catch (error) {
    questions.drop(id);
    postMessage({ id, news: { status: "unreachable", error: error.message } });
  }
}

/** Python reads this every few instructions, as it would look for Ctrl-C. */
const interruption = {
  get 0() {
    if (performance.now() < nextListen) return 0;
    const hasRung = !exists(bell);
    nextListen = performance.now() + LISTEN_MS;
    return hasRung ? SIGINT : 0;
  },
  set 0(_) {},
};

function exists(blobAddress) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", blobAddress, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}
