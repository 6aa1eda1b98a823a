// Draws the minimax tree below the board, in levels. Opening a node shows its children.

import { classes, reveal, setContent, setShown } from "./dom.js";
import { ruleSetOf, sideToMove } from "./game.js";
import { bestLineOf, openFrames, optionsOf } from "./questions.js";
import { endMarkOf, markOf, signed } from "./values.js";

export function drawTree(state) {
  setShown("tree-panel", state.game && state.panel === "tree");
  if (byId("tree-panel").hidden) return;
  setShown("follow", state.showsValues);
  const levels = levelsOf(state);
  setContent("levels", ...levels.map((nodes, depth) => levelNode(state, nodes, depth)));
  byId("levels")
    .querySelectorAll(".nodes")
    .forEach((row, depth) => {
      const chosen = levels[depth].findIndex(({ isOnBestLine }) => isOnBestLine);
      if (!row.matches(":hover")) reveal(row, row.children[chosen], levels[depth][chosen]?.frame.position);
    });
  drawEdges();
}

/** The board's own node, then the moves of each open one. */
function levelsOf(state) {
  const [frames, bestLine] = [openFrames(state), bestLineOf(state)];
  const levels = [
    [{ frame: frames[0], mark: markOf(state, frames[0]), isOpen: true, isOnBestLine: state.showsValues }],
  ];
  for (const [depth, parent] of frames.entries()) {
    const { isOnBestLine } = levels[depth].find(({ isOpen }) => isOpen);
    const nodes = (optionsOf(state, parent) ?? []).map((frame) => ({
      frame,
      mark: frame.to_move ? markOf(state, parent, frame.move) : endMarkOf(state, parent, frame),
      isOpen: frame === frames[depth + 1],
      isOnBestLine: isOnBestLine && frame.move === bestLine[depth],
    }));
    if (nodes.length) levels.push(nodes);
  }
  return levels;
}

function levelNode(state, nodes, depth) {
  const side = (sideToMove(state.game) + depth) % 2;
  const name = side < 0 ? "End" : `${side ? "Min" : "Max"} (${state.game.tokens[side]})`;
  return element(
    "div",
    { class: `level ${["max", "min"][side] ?? ""}`, role: "group", "aria-label": name },
    element("span", { class: "level-name" }, name),
    element("div", { class: "nodes" }, ...nodes.map((node) => treeNode(state, node, depth))),
  );
}

function treeNode(state, { frame, mark, isOpen, isOnBestLine }, depth) {
  const name = depth ? frame.move : "now";
  const opens = depth > 0 && frame.to_move;
  const behaviour = opens
    ? { "data-click": "toggleNode", "data-depth": depth - 1, "aria-expanded": `${isOpen}` }
    : { role: "img" };
  const isKnown = mark?.score !== undefined;
  return element(
    opens ? "button" : "div",
    {
      class: classes("node", mark?.tone, isOpen && "open", !frame.to_move && "finished", isOnBestLine && "best-line"),
      "aria-label": `${name}: ${mark?.label ?? "value hidden"}`,
      "data-move": name,
      ...behaviour,
    },
    element("span", { class: "move" }, `${mark?.best ? "★ " : ""}${name}`),
    thumbnail(ruleSetOf(state.game), frame),
    element("b", {}, isKnown ? signed(mark.score) : mark?.verb ? "?" : (mark?.text ?? "")),
    element("small", {}, mark?.verb || isKnown ? [mark.text, mark.verb, mark.detail].join(" ").trim() : ""),
    !frame.to_move && element("small", { class: "end" }, "game over"),
  );
}

/** Edges join nodes where they lie on the screen, so they are drawn after them. */
function drawEdges() {
  const origin = byId("tree").getBoundingClientRect();
  const point = (node, side) => {
    const box = node.getBoundingClientRect();
    return `${box.left + box.width / 2 - origin.left} ${box[side] - origin.top}`;
  };
  const edges = [...byId("levels").querySelectorAll(".level + .level .node")].map((node) => {
    const parent = node.closest(".level").previousElementSibling.querySelector(".open");
    const d = `M${point(parent, "bottom")} L${point(node, "top")}`;
    return svgElement("path", { d, class: node.matches(".best-line") && "best-line" });
  });
  setContent("edges", ...edges);
}

byId("levels").addEventListener("scroll", drawEdges, { capture: true });
