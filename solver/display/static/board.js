// The board, for both the explorer and the tournament site.
// A classic script, since a browser loads no module from a file:// page.
// A `ruleSet` is a game's definition, as `rule_set_fields` in frames.py sends it.
"use strict";

const byId = (id) => document.getElementById(id);

/** An element. Children that are strings stay text. */
function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

function cellClass(ruleSet, token) {
  if (token === ".") return "empty";
  return token === "W" ? "wall" : ["first", "second"][ruleSet.tokens.indexOf(token)];
}

/** A small picture of a frame. */
function thumbnail(ruleSet, { position, last }) {
  const rows = position.split("/").map((row, r) => {
    const cells = [...row].map((token, c) => {
      const kind = `${cellClass(ruleSet, token)} ${last === `${r},${c}` ? "last" : ""}`;
      return element("span", { class: kind }, ".W".includes(token) ? "" : token);
    });
    return element("span", {}, ...cells);
  });
  return element("span", { class: "thumbnail", "aria-hidden": "true" }, ...rows);
}

/** A grid of buttons: one tab stop, arrow keys within it. `onPick` gets a row and a column. */
class BoardView {
  constructor(onPick = null) {
    this.onPick = onPick;
    this.focused = [0, 0];
    this.node = element("div", { role: "group", "aria-label": "Board" });
    if (onPick) this.node.addEventListener("keydown", (event) => this.steer(event));
  }

  /** `marks` maps "row,col" to {text, detail, label, tone, best}. */
  show(ruleSet, { position, last }, marks = {}) {
    const rows = position.split("/");
    const hadFocus = this.node.contains(document.activeElement);
    this.size = [rows.length, rows[0].length];
    this.focused = this.focused.map((at, axis) => Math.min(at, this.size[axis] - 1));
    this.node.className = ruleSet.moves_are_columns ? "board by-column" : "board";
    this.node.style.setProperty("--cols", this.size[1]);
    this.node.style.setProperty("--rows", this.size[0]);

    const axis = (text) => element("span", { class: "axis", "aria-hidden": "true" }, `${text}`);
    const parts = [axis(""), ...[...rows[0]].map((_, c) => axis(c))];
    rows.forEach((row, r) => {
      parts.push(axis(ruleSet.moves_are_columns ? "" : r));
      [...row].forEach((token, c) => {
        parts.push(this.cell(ruleSet, token, r, c, last === `${r},${c}`, marks[`${r},${c}`]));
      });
    });
    this.node.replaceChildren(...parts);
    if (hadFocus) this.focus(...this.focused);
  }

  cell(ruleSet, token, r, c, isLast, mark) {
    const content = { ".": "empty", W: "wall" }[token] ?? token;
    const label = [`Row ${r}, column ${c}: ${content}`, isLast && "last move", mark?.label];
    const attributes = {
      class: ["cell", cellClass(ruleSet, token), isLast && "last", mark?.tone].filter(Boolean).join(" "),
      "data-cell": `${r},${c}`,
      "aria-label": label.filter(Boolean).join(", "),
      title: mark?.label,
    };
    const children = [
      element("span", { class: "token" }, ".W".includes(token) ? "" : token),
      mark && element("span", { class: "mark" }, element("b", {}, mark.text), mark.detail),
      mark?.best && element("span", { class: "star" }, "★"),
    ];
    if (!this.onPick) return element("div", { ...attributes, role: "img" }, ...children);
    const onclick = () => {
      this.focus(r, c);
      this.onPick(r, c);
    };
    const tabindex = `${this.focused}` === `${r},${c}` ? 0 : -1;
    return element("button", { ...attributes, type: "button", tabindex, onclick }, ...children);
  }

  focus(r, c) {
    this.focused = [r, c];
    for (const cell of this.node.querySelectorAll("button")) {
      cell.tabIndex = cell.dataset.cell === `${r},${c}` ? 0 : -1;
      if (cell.tabIndex === 0) cell.focus({ preventScroll: true });
    }
  }

  steer(event) {
    const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    const [r, c] = this.focused.map((at, axis) => (at + step[axis] + this.size[axis]) % this.size[axis]);
    this.focus(r, c);
  }
}

/** The running score of a frame, in a game that counts lines. */
function runningScore({ tokens }, { lines }) {
  return lines ? `Lines: ${tokens[0]} ${lines[0]}, ${tokens[1]} ${lines[1]}.` : "";
}
