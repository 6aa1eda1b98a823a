// The explorer's panel for game records. The file is read here; the server sees one game of it.
"use strict";

const MAX_RECORDS_MB = 50;

function offerRecords(onExplore) {
  let records = [];
  let replay = null;
  let reviewing = new AbortController();

  async function openFile() {
    const [file] = byId("record-file").files;
    if (!file) return;
    const text = file.size <= MAX_RECORDS_MB * 1e6 ? await file.text() : "";
    records = text.split(/[\r\n]+/).filter((record) => record.trim());
    Object.assign(byId("record-number"), { max: records.length, value: 1 });
    byId("record-count").textContent = records.length;
    byId("record-tools").hidden = !records.length;
    if (records.length) showGame();
    else byId("record").replaceChildren(`That file is empty, or over ${MAX_RECORDS_MB} MB.`);
  }

  async function showGame() {
    const record = records[byId("record-number").value - 1];
    if (!record) return;
    reviewing.abort();
    reviewing = new AbortController();
    replay = null;
    byId("record").replaceChildren(element("p", { class: "spinner" }, "Reviewing…"));
    try {
      replay = new Replay(await ask("review", {}, reviewing.signal, record));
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
