// A finished game, stepped through with its mistakes marked.
"use strict";

class Replay {
  constructor(game) {
    this.game = game;
    this.board = new BoardView();
    this.note = element("p", { class: "note", "aria-live": "polite" });
    const button = (text, target) =>
      element("button", { type: "button", onclick: () => this.go(target()) }, text);
    const mistakes = game.frames.flatMap((frame, at) => (frame.verdict === "mistake" ? [at] : []));
    this.steps = game.frames.slice(1).map((frame, index) => {
      const flag = { mistake: " ?", unsettled: " …" }[frame.verdict] ?? "";
      const step = button(`${game.frames[index].to_move} ${frame.move}${flag}`, () => index + 1);
      step.className = frame.verdict ?? "";
      step.setAttribute("aria-label", `Move ${index + 1}: ${frame.note}`);
      return step;
    });
    const controls = element(
      "div",
      { class: "controls" },
      button("Start", () => 0),
      button("Back", () => this.at - 1),
      button("Next", () => this.at + 1),
      button("End", () => Infinity),
      mistakes.length > 0 &&
        button("Next mistake", () => mistakes.find((at) => at > this.at) ?? mistakes[0]),
    );
    const side = element(
      "div",
      {},
      element("h3", {}, game.title),
      element("p", { class: "result" }, `Result: ${game.result}`),
      controls,
      this.note,
      element("ol", { class: "steps" }, ...this.steps.map((step) => element("li", {}, step))),
    );
    const onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) this.go(this.at + step);
    };
    this.node = element("div", { class: "replay", onkeydown }, this.board.node, side);
    this.go(0);
  }

  go(target) {
    this.at = Math.max(0, Math.min(target, this.game.frames.length - 1));
    const frame = this.game.frames[this.at];
    const better = { text: "best", label: "a better move", tone: "better", best: true };
    const marks = Object.fromEntries((frame.best ?? []).map((cell) => [cell, better]));
    this.board.show(this.game.rule_set, frame, marks);
    this.note.textContent = `${frame.note} ${runningScore(this.game.rule_set, frame)}`;
    this.note.classList.toggle("mistake", frame.verdict === "mistake");
    this.steps.forEach((step, index) => step.setAttribute("aria-current", index + 1 === this.at));
  }
}
