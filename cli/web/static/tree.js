// The minimax tree below a position, drawn in levels. Opening a node shows its children.
"use strict";

const SVG = "http://www.w3.org/2000/svg";

class Tree {
  constructor(host, onError) {
    this.host = host;
    this.onError = onError;
    this.levels = [];
    new ResizeObserver(() => this.drawEdges()).observe(host);
  }

  /** Start again from a frame; `rules` names the game and its line length, for the server. */
  show(rules, ruleSet, frame, withValues) {
    Object.assign(this, { rules, ruleSet, withValues });
    this.open(0, { ...frame, onBestPath: withValues });
  }

  /** Drop the levels from `depth` down, and stop their searches. */
  cut(depth) {
    for (const level of this.levels.splice(depth)) level.search.abort();
  }

  /** Each level holds a parent and its children. */
  async open(depth, parent) {
    this.cut(depth);
    const level = { parent, children: [], search: new AbortController() };
    this.levels.push(level);
    const question = { ...this.rules, position: parent.position };
    try {
      level.children = (await ask("line", question, level.search.signal)).frames[0].options;
      this.draw();
      if (!this.withValues) return;
      const answer = await ask("query", question, level.search.signal);
      parent.value = answer;
      level.children.forEach((child, index) => {
        const { score, plies } = answer.moves[index];
        child.value = { score, plies: plies && plies - 1 };
        child.isBest = child.move === answer.best;
        child.onBestPath = parent.onBestPath && child.isBest;
      });
      this.draw();
      this.reveal(level);
    } catch (error) {
      this.onError(error);
    }
  }

  toggle(depth, child) {
    if (this.levels[depth + 1]?.parent !== child) return this.open(depth + 1, child);
    this.cut(depth + 1);
    this.draw();
  }

  /** Open the best child of each level, down to the end of the game. */
  async followBest() {
    for (let depth = 0; ; depth++) {
      const best = this.levels[depth]?.children.find((child) => child.isBest);
      if (!best?.to_move) return;
      await this.open(depth + 1, best);
    }
  }

  draw() {
    const focused = this.host.contains(document.activeElement) && document.activeElement.dataset.key;
    const root = this.levels[0].parent;
    const firstIsMax = root.to_move === this.ruleSet.tokens[0];
    const rows = [[this.nodeOf(root, -1)]];
    this.levels.forEach((level, depth) => {
      level.origin = depth ? this.levels[depth - 1].nodes.find((n) => n.ariaExpanded === "true") : rows[0][0];
      level.nodes = level.children.map((child) => this.nodeOf(child, depth));
      if (level.nodes.length) rows.push(level.nodes);
    });
    this.edges = document.createElementNS(SVG, "svg");
    const levels = rows.map((nodes, depth) => {
      const isMax = firstIsMax === (depth % 2 === 0);
      const name = root.to_move ? `${isMax ? "Max" : "Min"} (${this.ruleSet.tokens[isMax ? 0 : 1]})` : "End";
      const row = element("div", { class: "nodes", onscroll: () => this.drawEdges() }, ...nodes);
      const attributes = { class: `level ${isMax ? "max" : "min"}`, role: "group", "aria-label": name };
      return element("div", attributes, element("span", { class: "level-name" }, name), row);
    });
    const scrolled = [...this.host.querySelectorAll(".nodes")].map((row) => row.scrollLeft);
    this.host.replaceChildren(this.edges, ...levels);
    levels.forEach((level, depth) => (level.lastChild.scrollLeft = scrolled[depth] ?? 0));
    if (focused) this.host.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
    this.drawEdges();
  }

  nodeOf(frame, depth) {
    const unknown = this.withValues ? { text: "…", label: "thinking" } : { text: "", label: "value hidden" };
    const mark = frame.value ? markOf(this.ruleSet, frame.value) : unknown;
    const opens = depth >= 0 && frame.to_move;
    const score = frame.value?.score;
    const name = depth < 0 ? "now" : frame.move;
    return element(
      opens ? "button" : "div",
      {
        class: ["node", mark.tone, frame.onBestPath && "best-line"].filter(Boolean).join(" "),
        role: !opens && "img",
        "data-key": `${depth}:${frame.move}`,
        "aria-expanded": opens ? `${this.levels[depth + 1]?.parent === frame}` : false,
        "aria-label": `${name}: ${mark.label}${frame.isBest ? ", the best move" : ""}`,
        onclick: () => opens && this.toggle(depth, frame),
      },
      element("span", { class: "move" }, `${frame.isBest ? "★ " : ""}${name}`),
      thumbnail(this.ruleSet, frame),
      element("b", {}, score == null ? mark.text : `${score > 0 ? "+" : ""}${score}`.replace("-", "−")),
      element("small", {}, score == null ? "" : `${mark.text} ${mark.detail ?? ""}`),
    );
  }

  /** Scroll a wide level sideways to its best node. */
  reveal(level) {
    const best = level.nodes[level.children.findIndex((child) => child.isBest)];
    if (!best) return;
    const [node, row] = [best, best.parentNode].map((part) => part.getBoundingClientRect());
    best.parentNode.scrollLeft += node.left + node.width / 2 - row.left - row.width / 2;
  }

  drawEdges() {
    const host = this.host.getBoundingClientRect();
    const point = (node, side) => {
      const box = node.getBoundingClientRect();
      return `${box.left + box.width / 2 - host.left} ${box[side] - host.top}`;
    };
    const edges = this.levels.flatMap((level) =>
      (level.nodes ?? []).map((node, index) => {
        const edge = document.createElementNS(SVG, "path");
        edge.setAttribute("d", `M${point(level.origin, "bottom")} L${point(node, "top")}`);
        edge.classList.toggle("best-line", Boolean(level.children[index].onBestPath));
        return edge;
      }),
    );
    this.edges?.replaceChildren(...edges);
  }
}
