// The state in the address, and the positions seen in the browser's history.

import { frameOf, hasOwnTokens, movesOf } from "./game.js";
import { PASTED, PERSON, newState, playersOf } from "./state.js";
import { gameIn, open, show } from "./transitions.js";

export const MAX_DEPTH = 9;
const EMPTY_BOARD = ".../.../...";
const READER_SETTINGS = ["game", "connect", "rows", "cols", "one_based", "by_columns", "moves"];

// An address never names the pasted agent, so no link can make it run.
const isPlayer = (name) => playersOf(newState()).includes(name);
const inAddress = (player) => (player === PASTED ? PERSON : player);

export function addressOf(state) {
  const { game } = state;
  const fields = {
    game: game.name,
    connect: game.connect,
    position: game.frames[0].position,
    moves: movesOf(game.frames).join(" "),
    at: game.at,
    first: inAddress(state.players[0]),
    second: inAddress(state.players[1]),
    values: +state.showsValues,
  };
  const extras = {
    tokens: !hasOwnTokens(game) && game.tokens.join(" "),
    unproven: game.frames.flatMap((frame, at) => (frame.unproven ? [at] : [])).join(" "),
    paused: +state.paused,
    panel: state.panel !== "tree" && state.panel,
    depth: state.panel === "pruning" && state.depth,
    best_first: state.panel === "pruning" && +state.bestFirst,
  };
  const pairs = [...Object.entries(fields), ...Object.entries(extras).filter(([, value]) => value)];
  return `#${new URLSearchParams(pairs)}`.replaceAll("%2F", "/").replaceAll("%2C", ",");
}

/** Bring the address into line with the state. A new position gets a new entry in the history. */
export function writeAddress(state) {
  if (!state.game || (history.state && addressOf(state) === location.hash)) return;
  const place = (game) =>
    [
      game.name,
      game.connect,
      game.frames[0].position,
      frameOf(game).position,
      game.at,
      movesOf(game.frames),
    ].join();
  const isNew = history.state && place(history.state.game) !== place(state.game);
  history[isNew ? "pushState" : "replaceState"]({ game: state.game, players: state.players }, "", addressOf(state));
}

/** Back or Forward. The entry holds its game, so this needs no server. */
export function revisit(state) {
  if (!history.state) return readAddress(state);
  readSettings(state, new URLSearchParams(location.hash.slice(1)));
  if (state.code) state.players = [...(history.state.players ?? state.players)];
  show(state, history.state.game, true); // An agent that moved at once would bar the way back.
}

/** A pasted link to a game, perhaps from another machine. False if the text is none. */
export function followLink(state, text) {
  const [, hash] = text.trim().match(/^[^#\s]*#((?:\S*&)?position=\S*)$/) ?? [];
  if (hash) openAddress(state, new URLSearchParams(hash));
  return Boolean(hash);
}

/** An address from outside: a link, a reload, or one that was typed. */
export function readAddress(state) {
  const fields = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "");
  readSettings(state, fields);
  show(state, null, false);
  openAddress(state, fields);
}

/** Its position is read as `c3 query` would. Nothing changes unless all of it can be read. */
function openAddress(state, fields) {
  const parameters = { position: fields.get("position") ?? EMPTY_BOARD };
  for (const name of READER_SETTINGS) if (fields.get(name)) parameters[name] = fields.get(name);
  // `first` names a player here, and a token in /api/query. Both are understood.
  if (fields.get("first") && !isPlayer(fields.get("first"))) parameters.first = fields.get("first");

  open(state, parameters, (line) => {
    const game = restored(gameIn(line), fields);
    const wasLeftEarlier = game.at < game.frames.length - 1;
    if (state.game) readSettings(state, fields);
    show(state, game, fields.get("paused") === "1" || wasLeftEarlier);
    const second = fields.get("second");
    if (second && !isPlayer(second))
      state.notices.push({ kind: "warning", text: `there is no player "${second}" here` });
  });
}

function readSettings(state, fields) {
  const usual = newState();
  const depth = parseInt(fields.get("depth"));
  state.players = ["first", "second"].map((side, index) =>
    isPlayer(fields.get(side)) ? fields.get(side) : usual.players[index],
  );
  state.showsValues = (fields.get("values") ?? "1") === "1";
  state.panel = ["pruning", "none"].includes(fields.get("panel")) ? fields.get("panel") : usual.panel;
  state.depth = depth >= 1 ? Math.min(depth, MAX_DEPTH) : usual.depth;
  state.bestFirst = fields.get("best_first") === "1";
}

/** A game, with what only the address knows of it. */
function restored(game, fields) {
  const words = (name) => fields.get(name)?.split(" ").filter(Boolean) ?? [];
  const at = parseInt(fields.get("at"));
  return {
    ...game,
    tokens: new Set(words("tokens")).size === 2 ? [...new Set(words("tokens"))] : game.tokens,
    frames: game.frames.map((frame, index) => ({
      ...frame,
      unproven: index > 0 && words("unproven").includes(`${index}`),
    })),
    at: Number.isNaN(at) ? game.at : Math.max(0, Math.min(at, game.at)),
  };
}
