// Runs before the page, and lets a test spoil its requests, with `setNetwork("late values")` and the like.
// The weather is kept in the session, so that it outlasts a reload.
{
  const realFetch = window.fetch;
  const held = [];
  let seed = 1;
  Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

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

  window.asked = [];
  window.fetch = (url, options) => {
    window.asked.push(url);
    const [weather, route] = (sessionStorage.network ?? "fine").split(" ");
    return faults[!route || url.includes(route) ? weather : "fine"].call(window, url, options);
  };
  window.setNetwork = (weather) => {
    sessionStorage.network = weather;
    while (held.length) held.pop()();
  };
}
