// A team's page: its games by result, a page of them at a time, and the address of each.
// The address is #run=NAME&game=NUMBER&step=STEP, or #run=NAME&against=TEAM.
"use strict";

const GAMES_A_PAGE = 200;
const HEADINGS = new Map([[-1, "Losses"], [0, "Draws"], [1, "Wins"]]);

const team = JSON.parse(byId("team").textContent);
const games = team.games.map((row) => Object.fromEntries(team.fields.map((field, at) => [field, row[at]])));
const replays = new Map();
let inHand = null; // The replay that the arrow keys step through: the last one opened or used.

/** Each file of replays calls this. It is a script, since a file:// page can fetch nothing else. */
function addReplays(byNumber) {
  for (const [number, replay] of Object.entries(byNumber)) replays.set(Number(number), replay);
}

async function replayOf({ number, file }) {
  if (!replays.has(number)) {
    await new Promise((onload, onerror) => {
      document.head.append(element("script", { src: `${team.replays}/${file}.js`, onload, onerror }));
    });
  }
  return replays.get(number);
}

const addressOf = (fields) => `#${new URLSearchParams({ run: team.run, ...fields })}`;
const setAddress = (fields) => history.replaceState(null, "", addressOf(fields));

function tags({ ending, result, mistakes, decisive, cut_short: cutShort }) {
  const forfeited = result < 0;
  const tag = (text, isBad) => element("span", { class: isBad ? "tag bad" : "tag" }, text);
  return [
    ending !== "played" && tag(forfeited ? `forfeit: ${ending}` : `opponent's forfeit: ${ending}`, forfeited),
    mistakes > 0 && tag(`${mistakes} mistake${mistakes > 1 ? "s" : ""}${decisive ? `, ${decisive} decisive` : ""}`, decisive),
    mistakes === 0 && !cutShort && ending === "played" && tag("no mistakes"),
    cutShort && tag("review ran out of time"),
  ].flatMap((one) => (one ? [" ", one] : []));
}

/** A button that copies the address that `getAddress` gives, and a place to say so. */
function copyControl(getAddress) {
  const status = element("span", { class: "soft", role: "status" });
  async function onclick() {
    const address = new URL(getAddress(), location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      status.textContent = "Copied.";
    } catch {
      // A page that came over plain HTTP has no `clipboard`, and can copy only what is selected.
      status.textContent = address;
      getSelection().selectAllChildren(status);
      if (document.execCommand("copy")) status.textContent = "Copied.";
    }
  }
  return element("p", {}, element("button", { type: "button", onclick }, "Copy link to this game"), " ", status);
}

/** What an opened game shows. */
function gameParts(game, { printed, ...recorded }, step) {
  const fields = () => ({ game: game.number, ...(replay.step > 0 && { step: replay.step }) });
  const copy = copyControl(() => addressOf(fields()));
  const onStep = () => {
    inHand = replay;
    copy.lastChild.textContent = "";
    setAddress(fields());
  };
  const replay = new Replay(recorded, { side: game.side, step, onStep });
  onStep();
  const words = printed?.[game.side];
  const output = [element("summary", {}, `What ${team.name} printed`), element("pre", { class: "log" }, words)];
  return [replay.node, copy, ...(words ? [element("details", { class: "printed" }, ...output)] : [])];
}

/** A line of the list, which loads its replay when it is opened. */
function gameLine(game, wanted) {
  const title = `Game ${game.number}, as ${team.tokens[game.side]} against ${game.opponent}`;
  const cause = game.cause ? element("span", { class: "cause" }, game.cause) : null;
  const summary = element("summary", {}, title, ...tags(game), cause);
  const isWanted = game === wanted.game;
  const line = element("details", { class: "game", id: `game-${game.number}`, open: isWanted }, summary);
  line.addEventListener("toggle", async () => {
    if (!line.open) return;
    const recorded = await replayOf(game).catch(() => setAddress({ game: game.number }));
    const missing = "This game did not load. Reload the page: a newer run may have taken its place.";
    const parts = recorded
      ? gameParts(game, recorded, isWanted ? wanted.step : 0)
      : [element("p", { class: "mistake" }, missing)];
    line.replaceChildren(summary, ...parts);
    if (isWanted) line.scrollIntoView();
  });
  return line;
}

function section(heading, listed, wanted) {
  const node = element("section", { class: "card" });
  function showFrom(first, toOpen = {}) {
    const page = listed.slice(first, first + GAMES_A_PAGE);
    const turn = (text, to) => {
      const onclick = () => showFrom(to);
      return element("button", { type: "button", disabled: !listed[to], onclick }, text);
    };
    const pager = element(
      "div",
      { class: "controls pager" },
      turn("Earlier", first - GAMES_A_PAGE),
      turn("Later", first + GAMES_A_PAGE),
      `${first + 1} to ${first + page.length} of ${listed.length}`,
    );
    node.replaceChildren(
      element("h2", {}, heading),
      ...(listed.length > GAMES_A_PAGE ? [pager] : []),
      ...page.map((game) => gameLine(game, toOpen)),
    );
  }
  const at = Math.max(0, listed.indexOf(wanted.game));
  showFrom(at - (at % GAMES_A_PAGE), wanted);
  return node;
}

function showGames(opponent, wanted = {}) {
  byId("against").value = opponent;
  const sections = [...HEADINGS].flatMap(([result, heading]) => {
    const listed = games.filter((game) => game.result === result && (!opponent || game.opponent === opponent));
    return listed.length ? [section(heading, listed, wanted)] : [];
  });
  byId("games").replaceChildren(...sections);
}

/** Show what the address names, or say why not. An earlier run's address leads to its archive. */
function followAddress() {
  const asked = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const refuse = (reason) => {
    byId("notice").textContent = reason;
    showGames("");
  };
  byId("notice").textContent = "";
  if (asked.run && asked.run !== team.run) {
    if (leaveForArchive()) return;
    return refuse(`That address is of the run of ${asked.run}, which is not here. This is the run of ${team.run}.`);
  }
  const game = games.find(({ number }) => `${number}` === asked.game);
  if (asked.game && !game) return refuse(`${team.name} did not play a game ${asked.game} in this run.`);
  if (asked.against && !games.some(({ opponent }) => opponent === asked.against)) {
    return refuse(`${team.name} did not play ${asked.against} in this run.`);
  }
  showGames(asked.against ?? "", { game, step: asked.step === "end" ? Infinity : Number.parseInt(asked.step, 10) || 0 });
}

byId("against").addEventListener("change", ({ target: { value } }) => {
  setAddress(value ? { against: value } : {});
  followAddress();
});
addEventListener("keydown", (event) => {
  const wantsArrows = event.target.closest?.("select, .frame, .log");
  if (!event.defaultPrevented && !wantsArrows && inHand?.node.closest("details[open]")?.isConnected) inHand.steer(event);
});
addEventListener("hashchange", followAddress);
followAddress();
