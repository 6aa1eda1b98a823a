// The board, for both the explorer and the tournament site.
// A classic script, since a browser loads no module from a file:// page.
// A `ruleSet` is a game's definition, as `rule_set_fields` in frames.py sends it. With
// `shown_tokens`, it is drawn in those instead of its own.
"use strict";

const byId = (id) => document.getElementById(id);
const isPresent = (part) => part != null && part !== false;

/** An element. Children that are strings stay text. */
const element = (tag, ...content) => filled(document.createElement(tag), ...content);
const svgElement = (tag, ...content) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);

function filled(node, attributes = {}, ...children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (isPresent(value)) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter(isPresent));
  return node;
}

/**
 * Like `replaceChildren`, but it changes the old nodes to match where it can. So focus and scrolling
 * stay, and a click that began on a button ends on it. Listeners are not carried over.
 */
function redraw(parent, children) {
  const wanted = children.filter((child) => isPresent(child) && child !== "");
  wanted.forEach((child, index) => {
    const fresh = child instanceof Node ? child : document.createTextNode(child);
    const old = parent.childNodes[index];
    if (!old) return parent.append(fresh);
    if (old.isEqualNode(fresh)) return;
    if (old.nodeName !== fresh.nodeName || !(old instanceof Element)) return old.replaceWith(fresh);
    for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
    for (const { name, value } of fresh.attributes) old.setAttribute(name, value);
    redraw(old, [...fresh.childNodes]);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function cellClass(ruleSet, token) {
  if (token === ".") return "empty";
  return token === "W" ? "wall" : ["first", "second"][ruleSet.tokens.indexOf(token)];
}

const shownTokens = (ruleSet) => ruleSet.shown_tokens ?? ruleSet.tokens;
const tokenName = (ruleSet, token) => shownTokens(ruleSet)[ruleSet.tokens.indexOf(token)] ?? "";

/** A token that is a word shrinks to its initial, to fit a cell. */
const abbreviated = (name) => (/^\p{L}{3}/u.test(name) ? name[0].toUpperCase() : name);

/** A small picture of a frame. */
function thumbnail(ruleSet, { position, last }) {
  const rows = position.split("/").map((row, r) => {
    const cells = [...row].map((token, c) => {
      const kind = `${cellClass(ruleSet, token)} ${last === `${r},${c}` ? "last" : ""}`;
      return element("span", { class: kind }, abbreviated(tokenName(ruleSet, token)));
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
    if (!onPick) return;
    this.node.addEventListener("click", (event) => this.pick(event));
    this.node.addEventListener("keydown", (event) => this.steer(event));
  }

  /** `marks` maps "row,col" to {text, verb, detail, label, tone, best}. A small cell drops `verb`,
   * and a tiny one the word before the number in `detail`. */
  show(ruleSet, { position, last, completed = [] }, marks = {}) {
    const rows = position.split("/");
    const hadFocus = this.node.contains(document.activeElement);
    this.size = [rows.length, rows[0].length];
    this.focused = this.focused.map((at, axis) => Math.min(at, this.size[axis] - 1));
    this.node.className = ruleSet.moves_are_columns ? "board by-column" : "board";
    this.node.style.setProperty("--cols", this.size[1]);
    this.node.style.setProperty("--rows", this.size[0]);

    const inLines = new Set(completed.flatMap(({ ends }) => cellsBetween(...ends)));
    const axis = (text) => element("span", { class: "axis", "aria-hidden": "true" }, `${text}`);
    const parts = [axis(""), ...[...rows[0]].map((_, c) => axis(c))];
    rows.forEach((row, r) => {
      parts.push(axis(ruleSet.moves_are_columns ? "" : r));
      [...row].forEach((token, c) => {
        const place = `${r},${c}`;
        parts.push(
          this.cell(
            ruleSet,
            token,
            [r, c],
            { isLast: last === place, isInLine: inLines.has(place) },
            marks[place],
          ),
        );
      });
    });
    redraw(this.node, [...parts, this.strokes(completed)]);
    if (hadFocus) this.focus(...this.focused);
  }

  cell(ruleSet, token, [r, c], { isLast, isInLine }, mark) {
    const name = tokenName(ruleSet, token);
    const kind = cellClass(ruleSet, token);
    const label = [
      `Row ${r}, column ${c}: ${name || kind}`,
      isLast && "last move",
      isInLine && "in a line",
      mark?.label,
    ];
    const attributes = {
      class: ["cell", kind, isLast && "last", isInLine && "in-line", mark?.tone, mark?.best && "starred"]
        .filter(Boolean)
        .join(" "),
      "data-cell": `${r},${c}`,
      "aria-label": label.filter(Boolean).join(", "),
      title: mark?.label,
    };
    const verb = mark?.verb && element("span", { class: "verb" }, ` ${mark.verb}`);
    const [, word, number] = mark?.detail?.match(/^(\w+ )?(.*)$/) ?? [];
    const children = [
      element("span", { class: "token" }, abbreviated(name)),
      mark &&
        element(
          "span",
          { class: "mark" },
          element("b", {}, verb ? abbreviated(mark.text) : mark.text, verb),
          mark.detail && element("span", {}, word && element("span", { class: "word" }, word), number),
        ),
      mark?.best && element("span", { class: "star" }, "★"),
    ];
    if (!this.onPick) return element("div", { ...attributes, role: "img" }, ...children);
    const tabindex = `${this.focused}` === `${r},${c}` ? 0 : -1;
    return element("button", { ...attributes, type: "button", tabindex }, ...children);
  }

  /** A stroke through each line that wins or scores. */
  strokes(completed) {
    const lines = completed.map(({ ends: [[y1, x1], [y2, x2]] }) => svgElement("line", { x1, y1, x2, y2 }));
    const viewBox = `-0.5 -0.5 ${this.size[1]} ${this.size[0]}`;
    return svgElement(
      "svg",
      { class: "strokes", viewBox, preserveAspectRatio: "none", "aria-hidden": "true" },
      ...lines,
    );
  }

  pick({ target, detail: clicksInARow }) {
    const place = target.closest("[data-cell]")?.dataset.cell.split(",").map(Number);
    if (!place || clicksInARow > 1) return; // A double click is one move.
    this.focus(...place);
    this.onPick(...place);
  }

  focus(r, c) {
    this.focused = [r, c];
    for (const cell of this.node.querySelectorAll("button")) {
      cell.tabIndex = cell.dataset.cell === `${r},${c}` ? 0 : -1;
      if (cell.tabIndex === 0) cell.focus({ preventScroll: true });
    }
  }

  steer(event) {
    if (event.key === "Enter" && event.repeat) event.preventDefault(); // So is a key held down.
    const steps = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
    const step = steps[event.key];
    if (!step || event.altKey || event.metaKey) return; // Those are the browser's Back and Forward.
    event.preventDefault();
    const [r, c] = this.focused.map((at, axis) => (at + step[axis] + this.size[axis]) % this.size[axis]);
    this.focus(r, c);
  }
}

/** Each cell of a straight line, as "row,col". */
function cellsBetween([r1, c1], [r2, c2]) {
  const length = Math.max(Math.abs(r2 - r1), Math.abs(c2 - c1)) + 1;
  return Array.from({ length }, (_, i) => `${r1 + i * Math.sign(r2 - r1)},${c1 + i * Math.sign(c2 - c1)}`);
}

/** The running score of a frame, in a game that counts lines. */
function runningScore(ruleSet, { lines }) {
  const [first, second] = shownTokens(ruleSet);
  return lines ? `Lines: ${first} ${lines[0]}, ${second} ${lines[1]}.` : "";
}
