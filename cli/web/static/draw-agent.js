// Draws the panel of the pasted agent: how far its check has come, and then the report.

import { setContent, setEnabled } from "./dom.js";
import { CATALOGUE } from "./game.js";
import { answerTo, askCheck, isSettled } from "./questions.js";
import { PASTED, agentIsThinking, agentToMove } from "./state.js";

export function drawAgent(state) {
  const answer = state.check && answerTo(state, askCheck(state));
  const isChecking = Boolean(answer) && !isSettled(answer);
  setEnabled("stop-agent", isChecking || (agentIsThinking(state) && agentToMove(state) === PASTED));
  setContent("check-status", ...(answer ? status(answer) : []));
  const { sections = [] } = answer?.status === "done" ? answer.data : {};
  const stuck = answer?.position ? [{ lines: [], position: answer.position }] : [];
  const ruleSet = CATALOGUE.rule_sets[state.check?.parameters.game];
  setContent("report", ...[...sections, ...stuck].map((section) => sectionNode(ruleSet, section)));
}

function status({ status, error, data: { done, total, title, verdict, passed } }) {
  if (status === "refused") return [element("b", { class: "mistake" }, "Cannot check it: "), error];
  if (status === "done") return [`${title}\n`, element("b", { class: !passed && "mistake" }, verdict)];
  return [total ? `Checking: ${done.toLocaleString("en")} of ${total.toLocaleString("en")} positions…` : "Checking…"];
}

function sectionNode(ruleSet, { heading, lines, code, position: example }) {
  const button = { type: "button", "data-click": "openExample", value: example?.labelled };
  return element(
    "section",
    {},
    heading ? element("h3", {}, heading) : null,
    example && element("button", button, thumbnail(ruleSet, example), "Open it on the board"),
    element("pre", {}, lines.join("\n")),
    code ? element("pre", { class: "code" }, code) : null,
  );
}
