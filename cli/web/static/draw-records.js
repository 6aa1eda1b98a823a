// Draws the review of the game on the board, or of a game record. Of a file, c3 sees just one game.

import { setContent, setShown, setValue } from "./dom.js";
import { answerTo, askReview } from "./questions.js";

let replay = null; // It draws itself, so it is kept for as long as its game is shown.

export function drawRecords(state, onStep) {
  const { records } = state;
  const question = askReview(state);
  const { status, data, error } = question ? answerTo(state, question) : {};
  setContent("record-name", records?.file ?? "Game records from c3 match, grade or tournament");
  setShown("record-tools", records?.lines?.length);
  setShown("explore", status === "done");
  setShown("record", status === "done");
  if (records?.lines?.length) {
    setContent("record-count", `${records.lines.length}`);
    byId("record-number").min = records.numbers.reduce((a, b) => Math.min(a, b));
    byId("record-number").max = records.numbers.reduce((a, b) => Math.max(a, b));
    if (document.activeElement !== byId("record-number")) setValue("record-number", records.number);
  }
  const wait = question && status !== "done" && "Reviewing…";
  setContent("record-status", records?.fault ?? (error ? `Cannot open this game: ${error}` : wait));
  if (status !== "done") return;
  if (replay?.game !== data) {
    replay = new Replay(data, { onStep });
    byId("record").replaceChildren(replay.node);
  }
  if (replay.step !== records.step) replay.go(records.step);
}
