// Draws the settings, the board and all that stands around it.

import { classes, setChoices, setContent, setEnabled, setShown, setValue } from "./dom.js";
import {
  CATALOGUE,
  countIn,
  frameOf,
  menuEntryOf,
  positionText,
  ruleSetOf,
  sideToMove,
  sizeOf,
  widthsOf,
} from "./game.js";
import { answerTo, askBestLine, bestLineOf, isSettled, optionsOf, questionsOf } from "./questions.js";
import { PERSON, agentToMove, playersOf } from "./state.js";
import { failureOf } from "./transitions.js";
import { markOf } from "./values.js";

export function drawGame(state, board) {
  const { game } = state;
  const isBusy = questionsOf(state).some((question) => !isSettled(answerTo(state, question)));
  document.body.dataset.busy = isBusy;
  byId("board").setAttribute("aria-busy", Boolean(state.opening) || state.clicks.length > 0);
  byId("board").classList.toggle("placing", state.placesWalls);
  setShown("thinking", isBusy && !failureOf(state));
  setShown("unreachable", failureOf(state));
  setContent("failure", failureOf(state)?.error);
  setContent("notices", ...state.notices.map(noticeNode));
  for (const node of document.querySelectorAll("[data-needs-game]")) node.hidden = !game;
  if (!game) {
    setValue("game", "");
    return setContent("status", element("b", {}, state.opening ? "Opening…" : "This address holds no game"));
  }
  drawSettings(state);
  drawButtons(state);
  setContent("status", element("b", {}, headline(state)), element("span", {}, outlook(state)));
  setContent("position", positionText(game));
  setContent("guess", guesses(game));
  setContent("best-line", ...bestLine(state));
  board.show(ruleSetOf(game), frameOf(game), marks(state));
}

/** How far an engine has come in starting. */
export function drawLoading(id, loading) {
  setShown(id, loading);
  if (!loading) return;
  const [bar, words] = byId(id).children;
  bar.value = loading.bytes / loading.total;
  words.textContent = bar.value < 1 ? `Downloading the solver: ${Math.floor(100 * bar.value)}%` : "Starting the solver…";
}

function noticeNode({ kind, text, remedies = [] }) {
  const lead = { error: "Error: ", warning: "Warning: " }[kind];
  const buttons = remedies.map(({ label }, index) =>
    element("button", { type: "button", "data-click": "retry", "data-remedy": index }, label),
  );
  return element(
    "p",
    { class: classes("notice", kind) },
    lead && element("b", {}, lead),
    text,
    buttons.length > 0 && element("span", { class: "group remedies" }, ...buttons),
  );
}

function drawSettings(state) {
  const { game, players, placesWalls } = state;
  const ruleSet = ruleSetOf(game);
  const { position } = frameOf(game);
  const [rows, cols] = sizeOf(position);
  setValue("game", menuEntryOf(game).label);
  setChoices("rows", new Set(menuEntryOf(game).sizes.map(([height]) => height)));
  setChoices("cols", widthsOf(game, rows));
  setValue("rows", rows);
  setValue("cols", cols);
  ["first", "second"].forEach((id, side) => {
    setChoices(id, playersOf(state));
    setValue(id, players[side]);
    setContent(`${id}-token`, game.tokens[side]);
  });

  const walls = countIn(position, "W");
  const most = Math.max(walls, Math.min(CATALOGUE.most_random_walls, rows * cols - 1));
  setChoices("wall-count", Array(most + 1).keys());
  setValue("wall-count", walls);
  setShown("wall-tools", ruleSet.allows_walls);
  setEnabled("roll-walls", walls > 0);
  byId("place-walls").setAttribute("aria-pressed", placesWalls);
}

function drawButtons(state) {
  const { game } = state;
  setEnabled("undo", game.at > 0);
  setEnabled("review", game.at > 0);
  setEnabled("redo", game.at < game.frames.length - 1);
  setShown(
    "agent-tools",
    state.players.some((player) => player !== PERSON),
  );
  setContent("pause", state.paused ? "Play on" : "Pause");
  setEnabled("pause", Boolean(agentToMove(state)));
  setEnabled("step-agent", Boolean(agentToMove(state)));
  byId("values").checked = state.showsValues;
  setShown("legend", state.showsValues);
  setShown("legend-count", !ruleSetOf(game).has_margin);
  for (const button of byId("panels").children)
    button.setAttribute("aria-pressed", button.value === state.panel);
}

function headline(state) {
  const { game } = state;
  if (state.placesWalls) return "Choose cells to add or remove walls";
  if (!frameOf(game).to_move) return `Game over: ${markOf(state, frameOf(game)).label}`;
  const [token, agent] = [game.tokens[sideToMove(game)], agentToMove(state)];
  if (!agent) return `${token} to move`;
  return `${token} (${agent}) ${state.paused && !state.stepsAgent ? "is paused" : "to move"}`;
}

function outlook(state) {
  const frame = frameOf(state.game);
  const mark = frame.to_move && markOf(state, frame);
  return `${runningScore(ruleSetOf(state.game), frame)} ${mark ? `With best play: ${mark.label}.` : ""}`;
}

/** Each move of the line of best play, under the token that makes it. */
function bestLine(state) {
  const { game } = state;
  const answer = answerTo(state, askBestLine(state));
  if (!answer.data.moves) return [];
  const sideOf = (index) => (sideToMove(game) + index) % 2;
  const chips = bestLineOf(state).map((move, index) => {
    const tone = ["for-first", "for-second"][sideOf(index)];
    return element("span", { class: tone }, `${game.tokens[sideOf(index)]} ${move}`);
  });
  const rest = isSettled(answer) ? " … It is cut short: the rest was not proven in time." : " …";
  return ["Line of best play:", ...chips.flatMap((chip) => [" ", chip]), !answer.data.is_whole && rest];
}

/** The last move of each side, if it was a guess. */
function guesses(game) {
  const recent = [game.at - 1, game.at].filter((at) => game.frames[at]?.unproven);
  const mover = (at) => game.tokens[sideToMove(game, game.frames[at - 1])];
  return recent
    .map((at) => `${mover(at)}'s move ${game.frames[at].move} was a guess: not proven best in time.`)
    .join(" ");
}

function marks(state) {
  const frame = frameOf(state.game);
  const options = state.placesWalls ? [] : (optionsOf(state, frame) ?? []);
  return Object.fromEntries([
    ...options.map(({ move, last }) => [last, markOf(state, frame, move)]),
    ...state.clicks.map((cell) => [`${cell}`, { text: "", tone: "waiting" }]), // So that it shows at once.
  ]);
}
