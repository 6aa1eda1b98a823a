// A game as the page holds it: {name, connect, tokens, frames, at}. It is never changed in place.
// `frames` has the start and one for each move, undone ones included; the board shows `frames[at]`.
// `tokens` are the user's own, for display; frames and requests use c3's.

export const CATALOGUE = JSON.parse(byId("catalogue").textContent);

export const ruleSetOf = (game) => ({ ...CATALOGUE.rule_sets[game.name], shown_tokens: game.tokens });
export const menuEntryOf = (game) =>
  CATALOGUE.games.find(({ name, connect }) => name === game.name && connect === game.connect);
export const widthsOf = (game, rows) =>
  menuEntryOf(game).sizes.flatMap(([height, width]) => (height === rows ? [width] : []));
export const frameOf = (game) => game.frames[game.at];
export const movesOf = (frames) => frames.slice(1).map((frame) => frame.move);
export const hasOwnTokens = (game) => `${game.tokens}` === `${ruleSetOf(game).tokens}`;

/** 0 for the first player, 1 for the second, and -1 once the game is over. */
export const sideToMove = (game, frame = frameOf(game)) => ruleSetOf(game).tokens.indexOf(frame.to_move);

const cellsOf = (grid) => grid.split("/").map((row) => [...row]);
const gridOf = (cells) => cells.map((row) => row.join("")).join("/");
export const sizeOf = (grid) => [cellsOf(grid).length, cellsOf(grid)[0].length];
export const cellOf = (grid, [row, col]) => cellsOf(grid)[row][col];
export const countIn = (grid, content) => grid.split(content).length - 1;
export const withoutTokens = (grid) => grid.replace(/[^W/]/g, ".");

export function withWallToggled(grid, [row, col]) {
  const cells = cellsOf(grid);
  cells[row][col] = cells[row][col] === "W" ? "." : "W";
  return gridOf(cells);
}

/** A grid with so many walls at random, and at least one open cell. */
export function randomLayout([rows, cols], walls) {
  const cells = Array.from({ length: rows }, () => Array(cols).fill("."));
  const open = [...Array(rows * cols).keys()];
  while (open.length > Math.max(rows * cols - walls, 1)) {
    const [index] = open.splice(Math.floor(Math.random() * open.length), 1);
    cells[Math.floor(index / cols)][index % cols] = "W";
  }
  return gridOf(cells);
}

/** c3's own notation, which reads back as the same game. */
export const labelled = (game, grid) => `${menuEntryOf(game).label}:${grid}`;

/** The board as text that pastes back as the same game, in the same tokens. */
export function positionText(game) {
  const { position } = frameOf(game);
  if (hasOwnTokens(game)) return labelled(game, position);
  const gap = game.tokens.some((token) => [...token].length > 1) ? " " : "";
  const shown = (cell) => game.tokens[ruleSetOf(game).tokens.indexOf(cell)] ?? cell;
  const rows = cellsOf(position).map((row) => row.map(shown).join(gap));
  return JSON.stringify({ game: menuEntryOf(game).label, position: rows.join("/"), first: game.tokens[0] });
}

/** A new game on an empty grid, with the user's tokens if any. It needs no rules, and so no server. */
export function startOn({ name, connect, tokens: usersTokens }, position) {
  const { tokens, has_margin } = CATALOGUE.rule_sets[name];
  const start = { position, to_move: tokens[0], score: 0, lines: has_margin ? [0, 0] : null };
  return { name, connect, tokens: usersTokens ?? tokens, frames: [start], at: 0 };
}

export function afterMove(game, frame) {
  return { ...game, frames: [...game.frames.slice(0, game.at + 1), frame], at: game.at + 1 };
}
