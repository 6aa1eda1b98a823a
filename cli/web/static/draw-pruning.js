// Draws the alpha-beta panel: the tree as far as the search has come, and the step in hand.

import { classes, reveal, setContent, setEnabled, setShown, setValue } from "./dom.js";
import { ruleSetOf } from "./game.js";
import { answerTo, askPruning } from "./questions.js";
import { currentSearch, narrate, pathTo } from "./search-steps.js";
import { agentIsThinking } from "./state.js";
import { counted, signed } from "./values.js";

const MOST_LEAVES = 32; // A wider tree is open only along the path to the node in hand.
const SLOT = { leaf: 24, bound: 38, most: 84 }; // Widths in pixels: for a score, and for one with ≥.
const LEVEL = { least: 78, all: 234 }; // The height of a level, and of them all if there is room.
const MARGIN = { top: 42, bottom: 34, side: 8 };
const PLATE = { width: 104, height: 20 };

const boardInHand = new BoardView();
byId("node-in-hand").append(boardInHand.node);

export function drawPruning(state) {
  setShown("pruning-panel", state.game && state.panel === "pruning");
  if (byId("pruning-panel").hidden) return;
  setValue("depth", state.depth);
  drawOrder(state, "reading-order", false);
  drawOrder(state, "best-order", true);

  const search = currentSearch(state);
  setShown("search", search);
  setContent("search-status", search ? "" : excuse(state));
  if (!search) return;
  const step = search.steps[state.step];
  const last = search.steps.length - 1;
  for (const id of ["first-step", "previous-step"]) setEnabled(id, state.step > 0);
  for (const id of ["next-step", "next-cut", "last-step"]) setEnabled(id, state.step < last);
  byId("step").max = last;
  setValue("step", state.step);
  setContent(
    "progress",
    `${step.visited.toLocaleString("en")} visited, ${step.skipped.toLocaleString("en")} cut`,
  );
  setContent("window", `α = ${signed(step.alpha)}, β = ${signed(step.beta)}`);
  setContent("narration", narrate(step));
  byId("story").dataset.kind = step.kind;
  boardInHand.show(ruleSetOf(state.game), step.node);
  drawDiagram(search, state.step);
}

function drawOrder(state, id, bestFirst) {
  const { status, data } = answerTo(state, askPruning(state, bestFirst));
  byId(id).setAttribute("aria-pressed", state.bestFirst === bestFirst);
  setContent(
    `${id}-count`,
    status === "done" ? `${data.visited.toLocaleString("en")} of ${counted(data.nodes, "node")}` : "…",
  );
}

function excuse(state) {
  const { error } = answerTo(state, askPruning(state, state.bestFirst));
  if (error) return `Cannot show this search: ${error}.`;
  return agentIsThinking(state)
    ? "The search waits for the agent's move."
    : "Proving the scores of the leaves…";
}

function drawDiagram({ root, steps }, now) {
  const path = pathTo(steps[now].node);
  const { spots, slots, leastSlot } = root.leaves <= MOST_LEAVES ? arrangeWhole(root) : arrangeAlong(path);
  const room = byId("diagram-box").clientWidth - 2 * MARGIN.side;
  const slot = Math.max(leastSlot, Math.min(room / slots, SLOT.most));
  const level = Math.max(LEVEL.least, LEVEL.all / Math.max(root.height, 2));
  const [width, height] = [Math.max(room, slots * slot), root.height * level];
  const left = MARGIN.side + (width - slots * slot) / 2;
  const at = (node) => [left + spots.get(node).slot * slot, MARGIN.top + spots.get(node).depth * level];

  const nodes = [...spots.keys()];
  const phaseOf = (node) => {
    if (node.pruned) return node.settled <= now ? "cut" : "ahead";
    return path.includes(node) ? "open" : node.settled <= now ? "done" : "ahead";
  };
  const latest = (node) => steps[node.steps.findLast((index) => index <= now)];
  const size = Math.min(slot / 2 - 1, 17);
  byId("diagram").setAttribute("width", Math.floor(width + 2 * MARGIN.side));
  byId("diagram").setAttribute("height", height + MARGIN.top + MARGIN.bottom);
  setContent(
    "diagram",
    ...nodes
      .slice(1)
      .map((node) =>
        edge(at(node.parent), at(node), size, classes(phaseOf(node), node === steps[now].child && "rising")),
      ),
    ...nodes.map((node) => {
      const kind = classes(phaseOf(node), node === path.at(-1) && "in-hand");
      return glyph(node, at(node), size, kind, scoreText(node, latest(node), node.settled <= now));
    }),
    ...path
      .filter((node) => node.children.length)
      .map((node) => windowLabel(latest(node), at(node), size, width)),
  );
  reveal(byId("diagram-box"), byId("diagram").querySelector(".in-hand"), steps[now]);
}

/** A small tree, whole: a slot for every leaf, and each parent over the middle of its children. */
function arrangeWhole(root) {
  const spots = new Map();
  let slots = 0;
  function place(node, depth) {
    const spot = { depth };
    spots.set(node, spot);
    const below = node.children.map((child) => place(child, depth + 1));
    spot.slot = below.length ? (below[0] + below.at(-1)) / 2 : slots++ + 0.5;
    return spot.slot;
  }
  place(root, 0);
  return { spots, slots, leastSlot: SLOT.leaf };
}

/** A large tree: a row for the children of each node on the path. */
function arrangeAlong(path) {
  const slots = path[0].children.length; // No later position has more moves.
  const spots = new Map([[path[0], { depth: 0, slot: slots / 2 }]]);
  for (const [above, { children }] of path.entries()) {
    const first = (slots - children.length + 1) / 2;
    children.forEach((child, index) => spots.set(child, { depth: above + 1, slot: first + index }));
  }
  return { spots, slots, leastSlot: SLOT.bound };
}

function scoreText(node, latest, isSettled) {
  if (node.pruned) return isSettled ? "✕" : "";
  if (isSettled) return { exact: "", lower: "≥", upper: "≤" }[node.bound] + signed(node.returned);
  return latest?.best == null ? "" : signed(latest.best);
}

const edge = ([x1, y1], [x2, y2], size, kind) =>
  svgElement("line", { x1, y1: y1 + size, x2, y2: y2 - size, class: kind });

/** Max's nodes are square and Min's round. Choosing one goes to the step that reaches it. */
function glyph(node, [x, y], size, kind, score) {
  const half = Math.max(size, 6 * score.length - 1);
  return svgElement(
    "g",
    {
      class: classes("glyph", node.isMax ? "max" : "min", kind),
      transform: `translate(${x} ${y})`,
      "data-click": "chooseStep",
      "data-step": node.steps[0] ?? node.settled,
    },
    svgElement("rect", { x: -half, y: -size, width: 2 * half, height: 2 * size, rx: node.isMax ? 3 : size }),
    svgElement("text", { class: "score" }, score),
    svgElement("text", { class: "move", y: size + 10 }, node.parent ? node.move : ""),
  );
}

/** A node's window, on a plate just above it. */
function windowLabel({ alpha, beta }, [x, y], size, width) {
  const half = PLATE.width / 2;
  const centre = [
    Math.max(half + 1, Math.min(x, width + 2 * MARGIN.side - half - 1)),
    y - size - PLATE.height / 2 - 3,
  ];
  return svgElement(
    "g",
    { class: classes("window", alpha >= beta && "closed"), transform: `translate(${centre})` },
    svgElement("rect", { x: -half, y: -PLATE.height / 2, ...PLATE, rx: 5 }),
    svgElement("text", {}, `α ${signed(alpha)}  β ${signed(beta)}`),
  );
}
