// How the state changes. Nothing here touches the page, the address or the server.

import {
  afterMove,
  cellOf,
  frameOf,
  labelled,
  movesOf,
  ruleSetOf,
  startOn,
  withoutTokens,
  withWallToggled,
} from "./game.js";
import { answerTo, askLine, askMove, bestLineOf, isSettled, optionsOf, questionsOf } from "./questions.js";
import { agentIsThinking, agentToMove, hasPerson } from "./state.js";

/** Put a game on the board, and drop what belonged to the last position. */
export function show(state, game, paused) {
  const fresh = {
    openPath: [],
    followsBest: false,
    step: 0,
    stepsAgent: false,
    notices: [],
    seed: Math.random(),
  };
  Object.assign(state, fresh, { game, paused, opening: null, clicks: [], placesWalls: false });
}

export function restart(state, rules, grid) {
  show(state, startOn(rules, grid), !hasPerson(state));
}

/**
 * Have the server read a game. The board stays as it is until then, and if that fails.
 * `onRead` gets the answer, and puts it on the board.
 */
export function open(state, parameters, onRead) {
  Object.assign(state, { opening: { parameters, onRead }, notices: [] });
}

export const gameIn = ({ name, connect, tokens, frames }) => ({
  name,
  connect,
  tokens,
  frames,
  at: frames.length - 1,
});

/** Open what the user pasted, and say how it was read. The game on the board settles any doubt. */
export function paste(state, given) {
  const { game } = state;
  const chosen = game ? { chosen: labelled(game, withoutTokens(frameOf(game).position)) } : {};
  state.clicks = [];
  open(state, { ...chosen, ...given, with_history: 1 }, (line) => {
    show(state, gameIn(line), true);
    const numbers = line.one_based ? " Its moves count from 1, and this board's from 0." : "";
    const text = `Read as ${line.description}; ${line.tokens[0]} moved first.${numbers}`;
    state.notices = [{ kind: "note", text }];
  });
}

/** Undo or redo, as far as the next turn of a person. An agent that is left to move waits. */
export function travel(state, direction) {
  const { game } = state;
  const isStop = (at) =>
    !game.frames[at + direction] || !hasPerson(state) || !agentToMove(state, game.frames[at]);
  let at = game.at + direction;
  if (!game.frames[at]) return;
  while (!isStop(at)) at += direction;
  show(state, { ...game, at }, true);
}

/** Act on the answers that have come. It is called after every change. */
export function settle(state) {
  if (state.opening) takeLine(state);
  if (!state.game) return;
  if (agentIsThinking(state)) takeAgentsMove(state);
  takeClicks(state);
  if (state.followsBest) state.openPath = bestLineOf(state).slice(0, -1);
  state.paused &&= Boolean(agentToMove(state));
}

/**
 * A request has just failed, so waiting clicks go: they would surprise whoever came back later.
 * An older failure is no reason, since the server may be back by now.
 */
export function hear(state, status) {
  if (status === "unreachable") state.clicks = [];
}

/** The answer to a question whose request has failed, if there is one. */
export const failureOf = (state) =>
  questionsOf(state)
    .map((one) => answerTo(state, one))
    .find(({ status }) => status === "unreachable");

function takeLine(state) {
  const answer = answerTo(state, askLine(state));
  if (!isSettled(answer)) return;
  const { onRead, parameters } = state.opening;
  state.opening = null;
  if (!answer.error) return onRead(answer.data);
  const remedies = answer.remedies?.map(({ label, settings }) => ({
    label,
    parameters: { ...parameters, ...settings },
  }));
  state.notices = [{ kind: "error", text: answer.error, remedies }];
}

function takeAgentsMove(state) {
  const { status, data, error } = answerTo(state, askMove(state));
  const { paused, notices } = state;
  if (status === "done") {
    show(state, afterMove(state.game, data), paused);
    state.notices = notices; // The user may not have read them yet.
  } else if (error) {
    Object.assign(state, { paused: true, stepsAgent: false, notices: [{ kind: "error", text: error }] });
  }
}

/**
 * A click counts as soon as the moves of its position are known. It belongs to the board that was
 * shown, so a move drops the clicks that waited behind it.
 */
function takeClicks(state) {
  while (state.clicks.length && !state.opening) {
    const [cell, ...later] = state.clicks;
    if (state.placesWalls) {
      toggleWall(state, cell);
    } else if (!agentToMove(state)) {
      const options = optionsOf(state, frameOf(state.game));
      if (!options) return;
      const move = ruleSetOf(state.game).moves_are_columns ? `${cell[1]}` : `${cell}`;
      const option = options.find((one) => one.move === move);
      if (option) return show(state, afterMove(state.game, option), false);
    } else if (state.paused && !state.stepsAgent) {
      const text = `It is the turn of ${agentToMove(state)}, which is paused. Choose Play on or Step.`;
      state.notices = [{ kind: "note", text }];
    }
    state.clicks = later;
  }
}

/** The moves so far stay: none of them is on a cell that is empty or a wall. */
function toggleWall(state, cell) {
  const { name, connect, tokens, frames, at } = state.game;
  if (!".W".includes(cellOf(frames[at].position, cell))) return;
  const position = withWallToggled(frames[0].position, cell);
  const moves = movesOf(frames.slice(0, at + 1)).join(" ");
  open(state, { game: name, connect, position, moves }, (line) => {
    const { clicks, placesWalls, paused } = state;
    const played = line.frames.map((frame, index) => ({ ...frame, unproven: frames[index].unproven }));
    show(state, { ...gameIn(line), tokens, frames: played }, paused);
    Object.assign(state, { clicks, placesWalls });
  });
}
