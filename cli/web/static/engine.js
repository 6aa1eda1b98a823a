// c3 in this browser, for a site with no server. It runs in worker.js, so the page never waits.

export class Engine {
  /**
   * `downloads` says what to start from. An engine `forAgent` runs a pasted agent, and no other does.
   * `onLoading` hears of each change to `loading`: null, or {bytes, total} while it starts.
   */
  constructor(downloads, { forAgent, onLoading }) {
    Object.assign(this, { downloads, forAgent, onLoading, worker: null, loading: null, count: 0 });
    this.askers = new Map(); // From the number of an open question to what hears of it.
    this.waiting = []; // Those who wait for `tryAgain`.
  }

  /** As `Server.attempt` in server.js. */
  attempt({ url, body }, signal, tell) {
    const id = ++this.count;
    this.send({ ask: { id, url, body: body ?? "" } });
    signal.addEventListener("abort", () => this.drop(id));
    tell({ status: "waiting" });
    return new Promise((settle) => {
      this.askers.set(id, (news) => {
        if (news.status === "waiting") return tell(news);
        this.askers.delete(id);
        settle(news);
      });
    });
  }

  /** A failed download waits for the user, who may be paying for each byte. */
  beforeRetry() {
    return new Promise((resume) => this.waiting.push(resume));
  }

  tryAgain() {
    for (const resume of this.waiting.splice(0)) resume();
  }

  drop(id) {
    if (!this.askers.delete(id)) return;
    // An agent's code may ignore an interruption, and only ending its worker is sure to stop it.
    if (this.forAgent) this.end();
    else this.send({ drop: id });
  }

  /** End the worker, and give every open question this outcome. The next question starts another. */
  end(outcome) {
    this.worker?.terminate();
    this.worker = null;
    clearTimeout(this.watchdog);
    this.setLoading(null);
    for (const hear of [...this.askers.values()]) hear(outcome);
  }

  /**
   * A busy worker reads no message, and a static host cannot allow shared memory. But the worker can
   * ask whether a blob's address still exists. So each message revokes the last one's `bell`.
   */
  send(message) {
    if (!this.worker) this.start();
    const rung = this.bell;
    this.bell = URL.createObjectURL(new Blob());
    this.worker.postMessage({ ...message, bell: this.bell });
    if (rung) URL.revokeObjectURL(rung);
  }

  start() {
    const worker = (this.worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
    worker.onmessage = ({ data }) => worker === this.worker && this.hear(data);
    worker.onerror = () => worker === this.worker && this.hear({ failed: "A download failed, or this browser is too old." });
    worker.postMessage({ start: { ...this.downloads, base: document.baseURI, forAgent: this.forAgent } });
    this.setLoading({ bytes: 0, total: 1 });
  }

  hear({ id, news, loading, failed, limit }) {
    if (news) this.askers.get(id)?.(news);
    if (loading !== undefined) this.setLoading(loading);
    if (failed) this.end({ status: "unreachable", error: failed });
    if (limit !== undefined) clearTimeout(this.watchdog);
    if (limit) this.watchdog = setTimeout(() => this.end(limit.outcome), limit.ms);
  }

  setLoading(loading) {
    this.loading = loading;
    queueMicrotask(this.onLoading);
  }
}
