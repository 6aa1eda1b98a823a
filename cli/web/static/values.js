// Asking the solver, and putting its answers into words.
"use strict";

/** The answer of a route. Aborting `signal` closes the connection, which stops the search. */
async function ask(route, parameters, signal, body) {
  const method = body ? "POST" : "GET";
  const response = await fetch(`api/${route}?${new URLSearchParams(parameters)}`, { signal, method, body });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** A value as a mark on the board: short text for the cell, and a label in full. */
function markOf(ruleSet, { score, plies }) {
  if (score == null) return { text: "?", label: "not proven in time", tone: "unknown" };
  if (score === 0) return { text: "draw", label: "a draw", tone: "for-neither" };
  const tone = score > 0 ? "for-first" : "for-second";
  const winner = ruleSet.tokens[score > 0 ? 0 : 1];
  const detail = ruleSet.has_margin ? `by ${Math.abs(score)}` : plies ? `in ${plies}` : "";
  const text = plies ? `${winner} wins` : `${winner} won`;
  const unit = ruleSet.has_margin || !plies ? "" : plies === 1 ? " move" : " moves";
  return { text, detail, tone, label: `${text} ${detail}${unit}`.trim() };
}
