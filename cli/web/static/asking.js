// Keeps one request open for each question that is wanted and has no answer yet.
// An answer's status is "waiting", "done", "refused" or "unreachable".
// The last two have an `error`, and a refusal may have `remedies`.

import { isSettled } from "./questions.js";
import { sleep } from "./server.js";

const KEPT_ANSWERS = 300;

export class Asker {
  /**
   * It writes to `answers`, and gives `onNews` the status after each change that a request brings.
   * `answererOf` gives a question's `Server` or `Engine`.
   */
  constructor(answers, answererOf, onNews) {
    Object.assign(this, { answers, answererOf, onNews, wanted: new Map() });
  }

  want(questions) {
    const keys = new Set(questions.map(({ key }) => key));
    for (const [key, { question, stop }] of this.wanted) {
      if (keys.has(key)) continue;
      stop.abort(); // That stops its search.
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

  /** Ask until c3 answers or refuses, or the question is dropped. */
  async pursue(question, signal) {
    let data = {};
    const tell = (news) => {
      if (signal.aborted) return;
      data = { ...data, ...news.data };
      this.answers.set(question.key, { ...news, data });
      queueMicrotask(() => this.onNews(news.status)); // A fault in drawing must not pass for a failed request.
    };
    const answerer = this.answererOf(question);
    while (!signal.aborted) {
      const least = question.leastMs && sleep(question.leastMs);
      const [outcome] = await Promise.all([answerer.attempt(question, signal, tell), least]);
      tell(outcome);
      if (isSettled(outcome)) return;
      await answerer.beforeRetry();
    }
  }
}
