// What the page needs from c3. An answer is filed under its whole question, so one that
// comes late is merely of no use: it can never be taken for the answer to another.

import { frameOf } from "./game.js";
import { PASTED, agentIsThinking, agentToMove } from "./state.js";

const AGENT_PAUSE_MS = 350; // So that a move can be seen to happen.

function question(route, parameters, more = {}) {
  const url = `api/${route}?${new URLSearchParams(parameters)}`;
  return { route, url, key: url + (more.body ?? ""), ...more };
}

const about = ({ game }, { position }) => ({ game: game.name, connect: game.connect, position });

export const askLine = (state) => question("line", state.opening.parameters);

export const askOptions = (state, frame) =>
  question("options", about(state, frame), { isWorthKeeping: () => true });

export function askValues(state, frame) {
  const moves = askOptions(state, frame);
  const isWorthKeeping = (values) =>
    isExact(values.own) && answerTo(state, moves).data.options?.every(({ move }) => isExact(values[move]));
  return question("values", about(state, frame), { isWorthKeeping });
}

/** The line of best play. It is asked for once the position's own value is exact. */
export function askBestLine(state) {
  const frame = frameOf(state.game);
  if (!state.showsValues || !frame.to_move || agentIsThinking(state)) return null;
  if (!isExact(answerTo(state, askValues(state, frame)).data.own)) return null;
  return question("best-line", about(state, frame), { isWorthKeeping: (line) => line.is_whole });
}

/** Its moves, as far as they are known. The list and the tree both show these. */
export const bestLineOf = (state) => answerTo(state, askBestLine(state)).data.moves ?? [];

/** Until a value has its `score` and `plies`, it may have bounds on the score: `low` and `high`. */
export const isExact = (value) => value?.score !== undefined;

export const askPruning = (state, bestFirst) =>
  question("pruning", { ...about(state, frameOf(state.game)), depth: state.depth, best_first: +bestFirst });

export function askMove(state) {
  const parameters = { ...about(state, frameOf(state.game)), agent: agentToMove(state), seed: state.seed };
  const pasted = agentToMove(state) === PASTED && { body: state.code, isForPasted: true };
  return question("move", parameters, { leastMs: AGENT_PAUSE_MS, ...pasted });
}

export const askCheck = ({ check }) =>
  check && question("check", check.parameters, { body: check.code, isForPasted: true });

export function askReview({ records }) {
  if (records?.played) return question("review", records.played);
  const body = records?.lines[records.numbers.indexOf(records.number)];
  return body ? question("review", {}, { body }) : null;
}

export const answerTo = (state, asked) => state.answers.get(asked?.key) ?? { status: "waiting", data: {} };
export const isSettled = ({ status }) => status === "done" || status === "refused";

/** The legal moves, each with the frame that it leads to; undefined until they are known. */
export const optionsOf = (state, frame) =>
  frame.to_move ? answerTo(state, askOptions(state, frame)).data.options : [];

/** The frames whose moves the minimax tree shows, from the board's downwards. */
export function openFrames(state) {
  const frames = [frameOf(state.game)];
  for (const move of state.panel === "tree" ? state.openPath : []) {
    frames.push(optionsOf(state, frames.at(-1))?.find((option) => option.move === move));
    if (!frames.at(-1)) return frames.slice(0, -1);
  }
  return frames;
}

/** Every question that the state needs answered. */
export function questionsOf(state) {
  const questions = [state.opening && askLine(state), askReview(state), askCheck(state)];
  if (state.game) {
    const frames = openFrames(state).filter((frame) => frame.to_move);
    questions.push(...frames.map((frame) => askOptions(state, frame)));
    if (agentIsThinking(state)) {
      questions.push(askMove(state)); // Nothing else may take from its time.
    } else {
      const [board, ...below] = state.showsValues ? frames.map((frame) => askValues(state, frame)) : [];
      const searches = [state.bestFirst, !state.bestFirst].map((order) => askPruning(state, order));
      questions.push(board, askBestLine(state));
      questions.push(...oneByOne(state, state.panel === "pruning" ? searches : below));
    }
  }
  return questions.filter(Boolean);
}

/** Long questions wait their turn, since a browser gives one server only a few connections. */
function oneByOne(state, questions) {
  const next = questions.find((one) => !isSettled(answerTo(state, one)));
  return questions.filter((one) => one === next || isSettled(answerTo(state, one)));
}
