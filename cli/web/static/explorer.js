// The explorer page. The address holds the whole state, and `refresh` draws the page from it.
"use strict";

const PERSON = "person";
const AGENT_PAUSE_MS = 350; // So that a move can be seen to happen.
const RULE_SETS = JSON.parse(byId("game").dataset.ruleSets);
const DEFAULTS = {
  game: "connect",
  connect: "3",
  position: ".../.../...",
  moves: "",
  at: "",
  first: PERSON,
  second: "solution",
  values: "1",
};

const board = new BoardView(pick);
const tree = new Tree(byId("tree"), report);
let state;
let ruleSet; // Of the game in `frames`.
let frames = []; // The start and one for each move, undone ones included; none while loading.
let placingWalls = false;
let work = new AbortController();

const movesOf = () => state.moves.split(" ").filter(Boolean);
const cursor = () => Math.max(0, Math.min(parseInt(state.at), movesOf().length));
const playerOf = (frame) => (frame.to_move === ruleSet.tokens[0] ? state.first : state.second);
const sizeOf = (grid) => [grid.split("/").length, grid.split("/")[0].length];

function readAddress() {
  state = { ...DEFAULTS, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
  if (Number.isNaN(parseInt(state.at))) state.at = movesOf().length;
  refresh();
}

function change(changes) {
  Object.assign(state, changes);
  const address = new URLSearchParams(state).toString().replaceAll("%2F", "/").replaceAll("%2C", ",");
  history.replaceState(null, "", `#${address}`);
  refresh();
}

function report(error) {
  if (error.name === "AbortError") return;
  byId("error").textContent = error instanceof TypeError ? "c3 serve does not answer." : error.message;
  byId("thinking").hidden = true;
}

async function refresh() {
  work.abort();
  work = new AbortController();
  tree.cut(0);
  frames = [];
  const { signal } = work;
  const rules = { game: state.game, connect: state.connect };
  byId("error").textContent = "";
  byId("thinking").hidden = true;
  try {
    const played = await ask("line", { ...rules, position: state.position, moves: state.moves }, signal);
    [frames, ruleSet] = [played.frames, RULE_SETS[played.game]];
    const frame = frames[cursor()];
    showControls();
    showStatus(frame);
    board.show(ruleSet, frame);
    byId("follow").hidden = state.values !== "1";
    if (byId("tree-panel").open && !placingWalls) tree.show(rules, ruleSet, frame, state.values === "1");
    if (!frame.to_move || placingWalls) return;

    const question = { ...rules, position: frame.position };
    const agentsTurn = playerOf(frame) !== PERSON && cursor() === movesOf().length;
    byId("thinking").hidden = !agentsTurn && state.values !== "1";
    if (agentsTurn) {
      const pause = new Promise((resume) => setTimeout(resume, AGENT_PAUSE_MS));
      const { move } = await ask("move", { ...question, agent: playerOf(frame), seed: Math.random() }, signal);
      await pause;
      if (!signal.aborted) play(move);
    } else if (state.values === "1") {
      showValues(frame, await ask("query", question, signal));
      byId("thinking").hidden = true;
    }
  } catch (error) {
    report(error);
  }
}

function showControls() {
  for (const option of byId("game").options) {
    option.selected = option.dataset.game === ruleSet.name && +option.dataset.connect === +state.connect;
  }
  sizeOf(frames[0].position).forEach((side, axis) => {
    const select = byId(["rows", "cols"][axis]);
    for (const option of select.options) option.disabled = option.value > ruleSet.max_side;
    select.value = side;
  });
  ["first", "second"].forEach((side, index) => {
    byId(side).value = state[side];
    byId(`${side}-token`).textContent = ruleSet.tokens[index];
  });
  byId("wall-tools").hidden = !ruleSet.allows_walls;
  byId("place-walls").ariaPressed = placingWalls;
  byId("values").checked = state.values === "1";
  byId("undo").ariaDisabled = cursor() === 0;
  byId("redo").ariaDisabled = cursor() === movesOf().length;
}

function showStatus(frame, outlook = "") {
  const ending = markOf(ruleSet, { score: frame.score, plies: 0 }).label;
  let headline = frame.to_move ? `${frame.to_move} to move` : `Game over: ${ending}`;
  if (placingWalls) headline = "Choose cells to add or remove walls";
  byId("status").replaceChildren(element("b", {}, headline), element("span", {}, `${runningScore(ruleSet, frame)} ${outlook}`));
}

function showValues(frame, answer) {
  const marks = answer.moves.map((value, index) => {
    const mark = markOf(ruleSet, value);
    mark.best = answer.exact && value.score === answer.score && value.plies === answer.plies;
    mark.label += mark.best ? ", a best move" : "";
    return [frame.options[index].last, mark];
  });
  board.show(ruleSet, frame, Object.fromEntries(marks));
  showStatus(frame, `With best play: ${markOf(ruleSet, answer).label}.`);
}

function pick(row, col) {
  const frame = frames[cursor()];
  if (!frame) return;
  if (placingWalls) {
    const rows = state.position.split("/").map((cells) => [...cells]);
    rows[row][col] = rows[row][col] === "W" ? "." : "W";
    return restart(rows.map((cells) => cells.join("")).join("/"));
  }
  const move = ruleSet.moves_are_columns ? `${col}` : `${row},${col}`;
  if (playerOf(frame) === PERSON && frame.options.some((option) => option.move === move)) play(move);
}

function play(move) {
  const moves = [...movesOf().slice(0, cursor()), move];
  change({ moves: moves.join(" "), at: moves.length });
}

/** Undo or redo, as far as the next turn of a person. */
function step(direction) {
  if (!frames.length) return;
  const hasPerson = [state.first, state.second].includes(PERSON);
  const stops = frames.flatMap((frame, at) => {
    const isEdge = at === 0 || at === frames.length - 1;
    return isEdge || !hasPerson || playerOf(frame) === PERSON ? [at] : [];
  });
  const at = direction > 0 ? stops.find((at) => at > cursor()) : stops.findLast((at) => at < cursor());
  if (at !== undefined) change({ at });
}

function restart(position, rules = {}) {
  change({ ...rules, position, moves: "", at: 0 });
}

function emptyGrid(rows, cols, walls = 0) {
  const cells = Array(rows * cols).fill(".");
  for (let left = Math.min(walls, cells.length - 1); left > 0; ) {
    const at = Math.floor(Math.random() * cells.length);
    if (cells[at] === ".") [cells[at], left] = ["W", left - 1];
  }
  return cells.join("").match(new RegExp(`.{${cols}}`, "g")).join("/");
}

function chooseGame() {
  const { game, connect, rows, cols } = byId("game").selectedOptions[0].dataset;
  placingWalls = false;
  restart(emptyGrid(+rows, +cols, RULE_SETS[game].usual_walls), { game, connect });
}

/** Put a recorded game on the board, at the move that its replay shows. */
function explore({ game: { game, connect, frames: [start, ...played] }, at }) {
  const moves = played.map((frame) => frame.move).join(" ");
  placingWalls = false;
  change({ game, connect, position: start.position, moves, at, first: PERSON, second: PERSON, values: "1" });
  window.scrollTo(0, 0);
}

const layout = () => state.position.replace(/[XO#]/gi, ".");
const resize = () => restart(emptyGrid(+byId("rows").value, +byId("cols").value));
const handlers = {
  "game:change": chooseGame,
  "rows:change": resize,
  "cols:change": resize,
  "first:change": () => change({ first: byId("first").value }),
  "second:change": () => change({ second: byId("second").value }),
  "values:change": () => change({ values: byId("values").checked ? "1" : "0" }),
  "new-game:click": () => restart(layout()),
  "undo:click": () => step(-1),
  "redo:click": () => step(1),
  "roll-walls:click": () => restart(emptyGrid(...sizeOf(state.position), +byId("wall-count").value)),
  "place-walls:click": () => {
    placingWalls = !placingWalls;
    restart(layout());
  },
  "tree-panel:toggle": refresh,
  "follow:click": () => tree.followBest(),
};
for (const [key, handler] of Object.entries(handlers)) {
  const [id, event] = key.split(":");
  byId(id).addEventListener(event, handler);
}
offerRecords(explore);
byId("board").append(board.node);
window.addEventListener("hashchange", readAddress);
readAddress();
