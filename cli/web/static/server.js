// c3 as `c3 serve`.

const RETRY_MS = 500;
const TOO_LARGE = [413, 431];
const UNREACHABLE = {
  status: "unreachable",
  error: "c3 serve does not answer. The page keeps your place, and keeps trying.",
};

export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export class Server {
  /** Ask once, `tell` each part of the answer as it comes, and give the outcome. */
  attempt(question, signal, tell) {
    return request(question, signal, tell).catch(() => UNREACHABLE);
  }

  beforeRetry() {
    return sleep(RETRY_MS);
  }
}

/** The answer is lines of JSON, which add up to one object. */
async function request({ url, body }, signal, tell) {
  const response = await fetch(url, { signal, body, method: body ? "POST" : "GET" });
  if (response.status >= 500) return UNREACHABLE;
  if (TOO_LARGE.includes(response.status)) return { status: "refused", error: "it is too long" };
  if (!response.ok) return { status: "refused", ...(await response.json()) };
  const chunks = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await chunks.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    if (lines.length)
      tell({ status: "waiting", data: Object.assign({}, ...lines.map((line) => JSON.parse(line))) });
  }
  return { status: "done" };
}
