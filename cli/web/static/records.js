// The explorer's panel for game records. The file is read here; the server sees one game of it.
"use strict";

const MAX_RECORDS_MB = 50;

function offerRecords(onExplore) {
  let lines = [];
  let replay = null;
  let reviewing = new AbortController();

  async function openFile() {
    const [file] = byId("record-file").files;
    if (!file) return;
    const text = file.size <= MAX_RECORDS_MB * 1e6 ? await file.text() : "";
    lines = text.split(/[\r\n]+/).filter((line) => line.trim());
    Object.assign(byId("record-number"), { max: lines.length, value: 1 });
    byId("record-count").textContent = lines.length;
    byId("record-tools").hidden = !lines.length;
    if (lines.length) showGame();
    else byId("record").replaceChildren(`That file is empty, or over ${MAX_RECORDS_MB} MB.`);
  }

  async function showGame() {
    const line = lines[byId("record-number").value - 1];
    if (!line) return;
    reviewing.abort();
    reviewing = new AbortController();
    replay = null;
    byId("record").replaceChildren(element("p", { class: "spinner" }, "Reviewing…"));
    try {
      replay = new Replay(await ask("review", {}, reviewing.signal, line));
      byId("record").replaceChildren(replay.node);
    } catch (error) {
      if (error.name === "AbortError") return;
      byId("record").replaceChildren(`Cannot open this game: ${error.message}`);
    }
  }

  byId("record-file").addEventListener("change", openFile);
  byId("record-number").addEventListener("change", showGame);
  byId("explore").addEventListener("click", () => replay && onExplore(replay));
}
