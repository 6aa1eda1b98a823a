// Puts questions to a site's engine, one by one, and gives each whole answer.
async (questions) => {
  const { Engine } = await import("./static/engine.js");
  const { CATALOGUE } = await import("./static/game.js");
  window.engine ??= new Engine(CATALOGUE.downloads, { forAgent: false, onLoading() {} });
  const answers = [];
  for (const url of questions) {
    const answer = {};
    const tell = ({ data }) => Object.assign(answer, data);
    const outcome = await engine.attempt({ url }, new AbortController().signal, tell);
    answers.push(outcome.status === "done" ? answer : outcome);
  }
  return answers;
}
