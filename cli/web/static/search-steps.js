// An alpha-beta search, as the server traced it, laid out in steps and put into words.

import { sideToMove } from "./game.js";
import { answerTo, askPruning } from "./questions.js";
import { counted, signed } from "./values.js";

const searches = new WeakMap(); // Laying a trace out is slow, and always gives the same.

/** The search in the chosen order, once its trace has come. */
export function currentSearch(state) {
  const { status, data } = answerTo(state, askPruning(state, state.bestFirst));
  if (status !== "done") return null;
  if (!searches.has(data)) searches.set(data, layOut(data, sideToMove(state.game) === 0));
  return searches.get(data);
}

/**
 * A step's `kind` is "enter", "return" (a `child`'s value comes up), "cut" or "end". It has the
 * `node` in hand, with its `alpha`, `beta` and `best` score so far, and the running counts.
 * A node has the indices of its own `steps`, and of the one at which it is `settled` or cut off;
 * and the `leaves` and `height` of what is listed below it.
 */
function layOut(trace, rootIsMax) {
  const steps = [];
  const counts = { visited: 0, skipped: 0 };

  function search(node) {
    const window = { alpha: node.alpha ?? -Infinity, beta: node.beta ?? Infinity, best: null };
    const note = (kind, more) =>
      node.steps.push(steps.push({ kind, node, ...window, ...counts, ...more }) - 1);
    const [pick, end] = node.isMax ? [Math.max, "alpha"] : [Math.min, "beta"];
    node.children = node.children.map((child) => ({ ...child, parent: node, isMax: !node.isMax, steps: [] }));
    counts.visited += 1;
    note("enter");
    for (const child of node.children.filter(({ pruned }) => !pruned)) {
      search(child);
      const narrows = pick(window[end], child.returned) !== window[end];
      window.best = pick(window.best ?? child.returned, child.returned);
      window[end] = pick(window[end], child.returned);
      note("return", { child, narrows });
    }
    const cut = node.children.filter(({ pruned }) => pruned);
    if (cut.length) {
      const nodes = cut.reduce((sum, child) => sum + child.nodes, 0);
      counts.skipped += nodes;
      note("cut", { cut, nodes });
    }
    for (const one of [node, ...cut]) one.settled = steps.length - 1;
    if (!node.parent) note("end");
    node.leaves = node.children.reduce((sum, child) => sum + (child.leaves ?? 1), 0) || 1;
    node.height = Math.max(0, ...node.children.map((child) => 1 + (child.height ?? 0)));
  }

  const root = { ...trace, isMax: rootIsMax, steps: [] };
  search(root);
  return { root, steps };
}

export const pathTo = (node) => (node ? [...pathTo(node.parent), node] : []);

/** What happens in a step, and why. */
export function narrate({ kind, node, alpha, beta, child, narrows, cut, nodes }) {
  const [mover, rival] = node.isMax ? ["Max", "Min"] : ["Min", "Max"];
  if (kind === "end") {
    return `The score is ${signed(node.returned)}, as minimax would find, from ${node.visited.toLocaleString("en")} of ${counted(node.nodes, "node")}.`;
  }
  if (kind === "cut") {
    const [own, other] = (node.isMax ? [alpha, beta] : [beta, alpha]).map(signed);
    const moves = cut.length > 1 ? `${cut.length} moves are` : `move ${cut[0].move} is`;
    return (
      `α ≥ β, so cut. ${mover} gets ${own} or ${node.isMax ? "more" : "less"} here, but ${rival} is already sure of ${other} higher up, ` +
      `and gains nothing by coming here. So ${moves} skipped: ${counted(nodes, "node")}.`
    );
  }
  if (kind === "return") {
    const value = { exact: "", lower: "at least ", upper: "at most " }[child.bound] + signed(child.returned);
    const [end, shifts] = node.isMax ? ["α", "rises"] : ["β", "falls"];
    const effect = narrows
      ? `That is ${mover}'s best so far, so ${end} ${shifts} to ${signed(child.returned)}.`
      : `${mover} is already sure of as good, so ${end} stays.`;
    const isLastChance = alpha >= beta && child === node.children.at(-1);
    const noCut = " Now α ≥ β, but this was the node's last move, so there is nothing left to cut.";
    return `Move ${child.move} comes up with ${value}. ${effect}${isLastChance ? noCut : ""}`;
  }
  const arrival = node.parent ? `${rival} tries move ${node.move}.` : "The search starts at the board.";
  if (!node.to_move) return `${arrival} The game is over, with a score of ${signed(node.returned)}.`;
  if (!node.children.length)
    return `${arrival} This is a leaf of the tree, and its exact score is ${signed(node.returned)}.`;
  return `${arrival} ${mover} is to move, ${node.parent ? "and takes over the window from above" : "and the window is unbounded"}.`;
}
