// Keeps one request open for each question that is wanted and has no answer yet.
// An answer's status is "waiting", "done", "refused" (with an `error`, and any `remedies`), or "unreachable".

import { isSettled } from "./questions.js";

const RETRY_MS = 500;
const KEPT_ANSWERS = 300;
const TOO_LARGE = [413, 431];

const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export class Asker {
  /** It writes to `answers`, and gives `onNews` the status after each change that a request brings. */
  constructor(answers, onNews) {
    Object.assign(this, { answers, onNews, wanted: new Map() });
  }

  want(questions) {
    const keys = new Set(questions.map(({ key }) => key));
    for (const [key, { question, stop }] of this.wanted) {
      if (keys.has(key)) continue;
      stop.abort(); // Closing the connection stops the server's search.
      this.wanted.delete(key);
      const answer = this.answers.get(key);
      const keeps = answer?.status === "done" && question.isWorthKeeping?.(answer.data);
      if (!keeps) this.answers.delete(key);
    }
    for (const key of this.answers.keys()) {
      if (this.answers.size > KEPT_ANSWERS && !keys.has(key)) this.answers.delete(key);
    }
    for (const question of questions) {
      if (this.wanted.has(question.key)) continue;
      const stop = new AbortController();
      this.wanted.set(question.key, { question, stop });
      if (!this.answers.has(question.key)) this.pursue(question, stop.signal);
    }
  }

  /** Ask until the server answers or refuses, or the question is dropped. */
  async pursue(question, signal) {
    let data = {};
    const tell = (news) => {
      if (signal.aborted) return;
      data = { ...data, ...news.data };
      this.answers.set(question.key, { ...news, data });
      queueMicrotask(() => this.onNews(news.status)); // A fault in drawing must not pass for a failed request.
    };
    while (!signal.aborted) {
      const outcome = await attempt(question, signal, tell).catch(() => ({ status: "unreachable" }));
      tell(outcome);
      if (isSettled(outcome)) return;
      await sleep(RETRY_MS);
    }
  }
}

/** One request. Its answer is lines of JSON, which add up to one object. */
async function attempt({ url, body, leastMs }, signal, tell) {
  const request = fetch(url, { signal, body, method: body ? "POST" : "GET" });
  const [response] = await Promise.all([request, leastMs && sleep(leastMs)]);
  if (response.status >= 500) return { status: "unreachable" };
  if (TOO_LARGE.includes(response.status)) return { status: "refused", error: "it is too long" };
  if (!response.ok) return { status: "refused", ...(await response.json()) };
  const chunks = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await chunks.read()).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    if (lines.length)
      tell({ status: "waiting", data: Object.assign({}, ...lines.map((line) => JSON.parse(line))) });
  }
  return { status: "done" };
}
