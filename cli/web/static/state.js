// All that the page knows. The screen, the address and the open requests each follow from it.

import { CATALOGUE, sideToMove } from "./game.js";

export const PERSON = "person";
export const PASTED = "pasted"; // The user's own agent.

export const newState = () => ({
  // What the address holds.
  game: null, // See game.js. There is none until an address has been read.
  players: [PERSON, "solution"],
  paused: false, // The agent to move waits.
  showsValues: true,
  panel: "tree", // Or "pruning", or "none".
  depth: 3, // Of alpha-beta.
  bestFirst: false,

  // What lasts only while the board stays as it is.
  openPath: [], // The moves that are open in the minimax tree.
  followsBest: false, // `openPath` grows along the best line, as values come.
  step: 0, // Of alpha-beta.
  stepsAgent: false, // A paused agent makes one move.
  seed: Math.random(), // For an agent's move.
  notices: [], // Each has a `kind` and a `text`; an error may have `remedies`.

  opening: null, // A game that c3 has yet to read: see `open` in transitions.js.
  clicks: [], // Cells that were chosen, and wait for c3 to say what they mean.
  placesWalls: false,
  records: null, // What is reviewed: {file, lines, numbers, number, step}, or {played, step}.
  code: null, // Of the pasted agent, as it was when the user chose to play it. No address holds it.
  check: null, // Of a pasted agent: {code, parameters}.
  answers: new Map(), // From a question's key to {status, data, error}: see asking.js.
});

/** The agent whose turn it is, if any. */
export function agentToMove({ game, players }, frame) {
  const player = game && players[sideToMove(game, frame)];
  return player && player !== PERSON ? player : null;
}

export const agentIsThinking = (state) =>
  Boolean(agentToMove(state)) && (!state.paused || state.stepsAgent) && !state.opening && !state.placesWalls;

export const playersOf = (state) => [PERSON, ...CATALOGUE.agents, ...(state.code ? [PASTED] : [])];

export const hasPerson = (state) => state.players.includes(PERSON);
