// Runs before the page, and lets a test spoil its questions, with `setNetwork("late values")` and the like.
// It does the same to a server's requests and to a worker's messages.
// The weather is kept in the session, so that it outlasts a reload.
{
  const held = [];
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

  window.asked = [];
  const weatherFor = (url) => {
    window.asked.push(url);
    const [weather, route] = (sessionStorage.network ?? "fine").split(" ");
    return !route || url.includes(route) ? weather : "fine";
  };
  window.setNetwork = (weather) => {
    sessionStorage.network = weather;
    while (held.length) held.pop()();
  };

  // A site waits for the user to try again.
  const SPOILT = "The weather is bad.";
  setInterval(() => {
    if (document.getElementById("failure")?.textContent === SPOILT) document.getElementById("try-again").click();
  }, 200);

  const realFetch = window.fetch;
  const faults = {
    fine: realFetch,
    down: () => Promise.reject(new TypeError("no connection")),
    broken: async () => new Response("<h1>Internal Server Error</h1>", { status: 500 }),
    cut: async () =>
      new Response(new ReadableStream({ pull: (stream) => stream.error(new TypeError("cut off")) })),
    // The answer comes when the weather changes, even if the page has given up on it.
    late: (url, { body, method }) =>
      new Promise((resume) => held.push(resume)).then(() => realFetch(url, { body, method })),
  };
  window.fetch = (url, options) => faults[weatherFor(url)].call(window, url, options);

  window.workers = new Set(); // Those that are running.
  window.Worker = class extends Worker {
    postMessage(message) {
      window.workers.add(this);
      this.bell = message.bell;
      const weather = message.ask ? weatherFor(message.ask.url) : "fine";
      if (weather === "fine") return super.postMessage(message);
      super.postMessage({ drop: 0, bell: this.bell });
      const failure = { id: message.ask.id, news: { status: "unreachable", error: SPOILT } };
      if (weather === "late") held.push(() => super.postMessage({ ...message, bell: this.bell }));
      else setTimeout(() => this.onmessage({ data: failure }));
    }

    terminate() {
      window.workers.delete(this);
      super.terminate();
    }
  };
}
