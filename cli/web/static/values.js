// Values in words. The board and the tree both come here, so they cannot differ.
// As in `c3 query`, a move's value counts that move, and a best move is one that keeps the
// position's own value.

import { ruleSetOf } from "./game.js";
import { answerTo, askValues, isExact, isSettled } from "./questions.js";
import { agentIsThinking } from "./state.js";

export const signed = (number) =>
  number === 0 ? "0" : `${number > 0 ? "+" : "−"}${Math.abs(number)}`.replace("Infinity", "∞");
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** The value of a move in a frame or, for the move "own", of the frame. It is a mark for board.js. */
export function markOf(state, frame, move = "own") {
  if (!frame.to_move) return describe(state.game, { score: frame.score, plies: 0 });
  if (!state.showsValues) return null;
  const answer = answerTo(state, askValues(state, frame));
  const value = answer.data[move];
  if (!value && isSettled(answer)) return { text: "?", label: "not proven in time", tone: "unknown" };
  if (!value) return agentIsThinking(state) ? null : { text: "…", label: "not proven yet", tone: "unknown" };
  if (!isExact(value)) return describeBounds(state.game, value);
  return starred(describe(state.game, value), isBest(state, frame, move));
}

/** A finished game in the tree. Its last move is made, so there is nothing left to count. */
export const endMarkOf = (state, parent, frame) => starred(markOf(state, frame), isBest(state, parent, frame.move));

const starred = (mark, best) => (best ? { ...mark, best, label: `${mark.label}, a best move` } : mark);

function isBest(state, frame, move) {
  const { own, [move]: value } = answerTo(state, askValues(state, frame)).data;
  return (
    state.showsValues &&
    move !== "own" &&
    isExact(own) &&
    isExact(value) &&
    own.score === value.score &&
    own.plies === value.plies
  );
}

function describe(game, { score, plies }) {
  if (score === 0) return { score, text: "draw", label: "a draw", tone: "for-neither" };
  const { has_margin } = ruleSetOf(game);
  const [text, tone] = score > 0 ? [game.tokens[0], "for-first"] : [game.tokens[1], "for-second"];
  const verb = plies ? "wins" : "has won";
  const detail = has_margin ? `by ${Math.abs(score)}` : plies ? `in ${plies}` : "";
  const inFull = has_margin || !plies ? detail : `in ${counted(plies, "move")}`;
  return { score, text, verb, detail, tone, label: `${text} ${verb} ${inFull}`.trim() };
}

/** All that is proven of a hard position, in the words of `describe_bounds` in wording.py. */
function describeBounds(game, { low, high }) {
  if (low === 0 && high === 0) return describe(game, { score: 0 });
  const side = low >= 0 ? 0 : 1; // The one that cannot lose.
  const [text, other] = [game.tokens[side], game.tokens[1 - side]];
  const tone = ["for-first", "for-second"][side];
  if (low === 0 || high === 0) {
    const label = `${other} cannot win, but whether ${text} can is not proven`;
    return { text, verb: "wins", detail: "or =", tone: "unknown", label };
  }
  const margin = side ? -high : low;
  return ruleSetOf(game).has_margin
    ? { text, verb: "wins", detail: `by ${margin}+`, tone, label: `${text} wins by at least ${margin}` }
    : { text, verb: "wins", detail: "in ?", tone, label: `${text} wins, but how soon is not proven` };
}
