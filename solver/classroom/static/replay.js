// A finished game, stepped through with its mistakes marked. `replay` in frames.py makes a `game`.
"use strict";

class Replay {
  /**
   * Step 0 is the start, then comes one for each move, and last one for a forfeit.
   * With a `side`, "Next mistake" leads to that side's alone. `onStep` hears the user's steps.
   */
  constructor(game, { side = null, step = 0, onStep = () => {} } = {}) {
    Object.assign(this, { game, side, onStep });
    const { position, lines, completed } = game.frames.at(-1);
    const forfeit = game.forfeit && { position, lines, completed, ...game.forfeit, verdict: "forfeit" };
    this.stops = forfeit ? [...game.frames, forfeit] : game.frames;
    const isMistake = (stop) => stop.verdict === "mistake" && (side === null || stop.side === side);
    this.mistakes = [...this.stops.keys()].filter((at) => isMistake(this.stops[at]));

    this.board = new BoardView();
    this.note = element("p", { class: "note", "aria-live": "polite" });
    this.stepButtons = this.stops.slice(1).map((stop, index) => this.stepButton(stop, index + 1));
    const controls = element(
      "div",
      { class: "controls" },
      this.button("Start", () => 0),
      this.button("Back", () => this.step - 1),
      this.button("Next", () => this.step + 1),
      this.button("End", () => Infinity),
      this.mistakes.length > 0 && this.button("Next mistake", () => this.nextMistake()),
    );
    const commentary = element(
      "div",
      {},
      controls,
      this.note,
      element("ol", { class: "steps" }, ...this.stepButtons.map((one) => element("li", {}, one))),
      game.review ? element("p", { class: "review" }, game.review) : null,
      element("h3", {}, game.title),
      element("p", { class: "result" }, `Result: ${game.result}`),
    );
    const onkeydown = (event) => this.steer(event);
    this.node = element("div", { class: "replay", onkeydown }, this.board.node, commentary);
    this.go(step);
  }

  /** The index in `game.frames` of the board that is shown. */
  get at() {
    return Math.min(this.step, this.game.frames.length - 1);
  }

  go(step) {
    this.step = Math.max(0, Math.min(step, this.stops.length - 1));
    const stop = this.stops[this.step];
    const better = { text: "best", label: "a better move", tone: "better", best: true };
    const marks = Object.fromEntries((stop.best ?? []).map((cell) => [cell, better]));
    this.board.show(this.game.rule_set, stop, marks);
    this.note.replaceChildren(element("span", {}, stop.note), " ", runningScore(this.game.rule_set, stop));
    this.note.classList.toggle("mistake", ["mistake", "forfeit"].includes(stop.verdict));
    this.node.classList.toggle("forfeited", stop.verdict === "forfeit");
    this.stepButtons.forEach((one, index) => one.setAttribute("aria-current", index + 1 === this.step));
  }

  /** The first after the step that is shown. After the last, it starts again. */
  nextMistake() {
    return this.mistakes.find((step) => step > this.step) ?? this.mistakes[0];
  }

  take(step) {
    this.go(step);
    this.onStep(this.step);
  }

  steer(event) {
    const stride = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!stride || event.altKey || event.metaKey) return; // Those are the browser's Back and Forward.
    event.preventDefault();
    this.take(this.step + stride);
  }

  button(text, target) {
    return element("button", { type: "button", onclick: () => this.take(target()) }, text);
  }

  stepButton({ side, move, verdict, decisive, note }, step) {
    const flag = { mistake: decisive ? " ??" : " ?", unsettled: " …" }[verdict] ?? "";
    const mover = shownTokens(this.game.rule_set)[side] ?? "Each";
    const button = this.button(`${mover} ${move ?? "forfeits"}${flag}`, () => step);
    button.className = verdict ?? "";
    button.classList.toggle("theirs", side === 1 - this.side && this.side !== null);
    button.setAttribute("aria-label", move ? `Move ${step}: ${note}` : note);
    return button;
  }
}
