// The explorer. Every event goes through `update`, which changes the one state and then brings the
// address, the open requests and the screen into line with it.

import { ACTIONS } from "./actions.js";
import { readAddress, revisit, writeAddress } from "./address.js";
import { Asker } from "./asking.js";
import { drawAgent } from "./draw-agent.js";
import { drawGame, drawLoading } from "./draw-game.js";
import { drawPruning } from "./draw-pruning.js";
import { drawRecords } from "./draw-records.js";
import { drawTree } from "./draw-tree.js";
import { Engine } from "./engine.js";
import { CATALOGUE } from "./game.js";
import { questionsOf } from "./questions.js";
import { Server } from "./server.js";
import { newState } from "./state.js";
import { hear, settle } from "./transitions.js";

const state = newState();
const newEngine = (forAgent, id) => {
  const engine = new Engine(CATALOGUE.downloads, { forAgent, onLoading: () => drawLoading(id, engine.loading) });
  byId("try-again").addEventListener("click", () => engine.tryAgain());
  return engine;
};
const solver = CATALOGUE.downloads ? newEngine(false, "loading") : new Server();
// No server runs pasted code. Its moves and its check each have a worker, so each can be ended alone.
const forPasted = CATALOGUE.downloads && { move: newEngine(true, "loading"), check: newEngine(true, "check-loading") };
const asker = new Asker(
  state.answers,
  (question) => (question.isForPasted ? forPasted[question.route] : solver),
  (status) => update(() => hear(state, status)),
);
const board = new BoardView((row, col) => update(() => state.clicks.push([row, col])));

function update(change = () => {}) {
  const later = change(state);
  if (later instanceof Promise) return later.then(update);
  settle(state);
  writeAddress(state);
  asker.want(questionsOf(state));
  drawGame(state, board);
  drawTree(state);
  drawPruning(state);
  if (forPasted) drawAgent(state);
  drawRecords(state, (step) => update(() => (state.records.step = step)));
}

// Controls are found by delegation, so that drawing never has to attach a listener.
for (const type of ["click", "change", "input", "submit"]) {
  document.addEventListener(type, (event) => {
    const control = event.target.closest(`[data-${type}]`);
    if (!control || control.getAttribute("aria-disabled") === "true") return;
    if (type === "submit") event.preventDefault();
    update(() => ACTIONS[control.dataset[type]](state, control));
  });
}
// The arrow keys step through alpha-beta, unless the focus is on something that has a use for them.
document.addEventListener("keydown", (event) => {
  const action = { ArrowLeft: ACTIONS.previousStep, ArrowRight: ACTIONS.nextStep }[event.key];
  if (!action || event.altKey || event.metaKey || event.defaultPrevented) return;
  if (byId("pruning-panel").hidden || event.target.closest("input, select, textarea, #record")) return;
  event.preventDefault();
  update(action);
});
byId("pasted").addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
});
byId("reading").addEventListener("toggle", ({ target }) => {
  for (const control of target.open ? [] : target.querySelectorAll("select, input")) {
    control[control.type === "checkbox" ? "checked" : "value"] = ""; // Folded away, so gone.
  }
});
for (const menu of document.querySelectorAll("[data-change=choosePlayer]")) {
  menu.addEventListener("keydown", ({ key }) => menu.toggleAttribute("data-by-key", key !== "Enter"));
  for (const type of ["pointerdown", "blur"])
    menu.addEventListener(type, () => menu.removeAttribute("data-by-key"));
}
byId("explore").addEventListener("click", () => window.scrollTo(0, 0));
window.addEventListener("popstate", () => update(revisit));
window.addEventListener("resize", () => update());

byId("board").append(board.node);
update(readAddress);
