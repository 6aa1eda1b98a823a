// What each control does to the state. A control names its action in `data-click`, `data-change`
// or `data-submit`, and the action gets that control.

import { addressOf, followLink } from "./address.js";
import {
  CATALOGUE,
  countIn,
  frameOf,
  movesOf,
  positionText,
  randomLayout,
  sizeOf,
  widthsOf,
  withoutTokens,
} from "./game.js";
import { answerTo, askCheck, askReview, isSettled } from "./questions.js";
import { currentSearch } from "./search-steps.js";
import { PASTED, PERSON, agentToMove, hasPerson } from "./state.js";
import { gameIn, open, paste, restart, show, travel } from "./transitions.js";

const MAX_RECORDS_MB = 50;

const gridOf = (state) => frameOf(state.game).position;
const nearest = (numbers, wanted) =>
  numbers.reduce((near, one) => (Math.abs(one - wanted) < Math.abs(near - wanted) ? one : near));
const scatter = (state, size, walls) => restart(state, state.game, randomLayout(size, walls));

function startUsual(state, entry) {
  restart(state, entry, randomLayout(entry.size, CATALOGUE.rule_sets[entry.name].usual_walls));
}

/** `choose` gets the steps of alpha-beta and the index of the one in hand, and gives another. */
const stepTo = (choose) => (state, control) => {
  const steps = currentSearch(state)?.steps;
  if (steps) state.step = Math.max(0, Math.min(choose(steps, state.step, control), steps.length - 1));
};

async function copy(text, note) {
  const notice = await navigator.clipboard.writeText(text).then(
    () => ({ kind: "note", text: note }),
    () => ({ kind: "warning", text: `the browser would not copy it. Here it is: ${text}` }),
  );
  return (state) => (state.notices = [notice]);
}

/** An action that must wait is async, and gives the change to make once it has waited. */
export const ACTIONS = {
  chooseGame: (state, { value }) =>
    startUsual(
      state,
      CATALOGUE.games.find(({ label }) => label === value),
    ),
  chooseRows: (state, { value }) =>
    scatter(state, [+value, nearest(widthsOf(state.game, +value), sizeOf(gridOf(state))[1])], 0),
  chooseCols: (state, { value }) => scatter(state, [sizeOf(gridOf(state))[0], +value], 0),
  chooseWalls: (state, { value }) => scatter(state, sizeOf(gridOf(state)), +value),
  rollWalls: (state) => scatter(state, sizeOf(gridOf(state)), countIn(gridOf(state), "W")),
  placeWalls: (state) => Object.assign(state, { placesWalls: !state.placesWalls, clicks: [] }),
  choosePlayer(state, { value, dataset }) {
    state.players[dataset.side] = value;
    // Each arrow key changes a closed menu, so this may only be an agent on the way to another.
    const paused = !hasPerson(state) || "byKey" in dataset;
    Object.assign(state, { paused, stepsAgent: false, clicks: [] });
  },

  newGame: (state) =>
    state.game
      ? restart(state, state.game, withoutTokens(gridOf(state)))
      : startUsual(state, CATALOGUE.games[0]),
  undo: (state) => travel(state, -1),
  redo: (state) => travel(state, 1),
  pause: (state) => Object.assign(state, { paused: !state.paused, stepsAgent: false, placesWalls: false }),
  stepAgent: (state) => Object.assign(state, { paused: true, stepsAgent: true, placesWalls: false }),
  showValues: (state, { checked }) => Object.assign(state, { showsValues: checked, followsBest: false }),

  paste(state, form) {
    const position = form.elements.position.value;
    const given = [...new FormData(form)].filter(([, value]) => value);
    if (!position.trim()) state.notices = [{ kind: "note", text: "Paste a board or its moves first." }];
    else if (!followLink(state, position))
      paste(state, form.querySelector("details").open ? Object.fromEntries(given) : { position });
  },
  retry(state, { dataset }) {
    byId("open").focus(); // The button that has the focus is about to go.
    paste(state, state.notices[0].remedies[dataset.remedy].parameters);
  },
  copyLink: (state) => copy(new URL(addressOf(state), location).href, "Copied a link to this game."),
  copyPosition: ({ game }) => copy(positionText(game), `Copied ${positionText(game)}`),

  choosePanel: (state, { value }) => (state.panel = state.panel === value ? "none" : value),
  toggleNode(state, { dataset: { depth, move } }) {
    state.openPath = [...state.openPath.slice(0, +depth), ...(state.openPath[depth] === move ? [] : [move])];
    state.followsBest = false;
  },
  followBest: (state) => Object.assign(state, { openPath: [], followsBest: true }),

  chooseDepth: (state, { value }) => Object.assign(state, { depth: +value, step: 0 }),
  chooseOrder: (state, { value }) => Object.assign(state, { bestFirst: value === "best", step: 0 }),
  firstStep: stepTo(() => 0),
  previousStep: stepTo((_, step) => step - 1),
  nextStep: stepTo((_, step) => step + 1),
  lastStep: stepTo(() => Infinity),
  nextCut: stepTo((steps, step) => {
    const next = steps.findIndex(({ kind }, index) => index > step && kind === "cut");
    return next < 0 ? Infinity : next;
  }),
  chooseStep: stepTo((_steps, _step, control) => +(control.dataset.step ?? control.value)),

  playAgent(state, { value: side }) {
    if (!byId("code").value.trim()) return byId("code").focus();
    Object.assign(state, { code: byId("code").value, players: [PERSON, PERSON].with(+side, PASTED) });
    ACTIONS.newGame(state);
    window.scrollTo(0, 0);
  },
  checkAgent(state) {
    if (!byId("code").value.trim()) return byId("code").focus();
    const { name, connect } = state.game;
    const parameters = { game: name, connect, position: withoutTokens(gridOf(state)), run: Math.random() };
    state.check = { code: byId("code").value, parameters };
  },
  stopAgent(state) {
    if (!isSettled(answerTo(state, askCheck(state)))) state.check = null;
    if (agentToMove(state) === PASTED) Object.assign(state, { paused: true, stepsAgent: false });
  },
  openExample(state, { value: position }) {
    Object.assign(state, { players: [PERSON, PERSON], showsValues: true });
    open(state, { position }, (line) => show(state, gameIn(line), false));
    window.scrollTo(0, 0);
  },

  reviewGame(state) {
    const { name, connect, tokens, frames, at } = state.game;
    const played = {
      game: name,
      connect,
      position: frames[0].position,
      moves: movesOf(frames.slice(0, at + 1)).join(" "),
      first_name: state.players[0],
      second_name: state.players[1],
      tokens: tokens.join(" "),
    };
    state.records = { played, step: 0 };
    byId("records-title").focus(); // It scrolls there too.
  },
  async chooseRecords(_, input) {
    const [file] = input.files;
    if (!file) return () => {};
    const text = file.size <= MAX_RECORDS_MB * 1e6 ? await file.text().catch(() => "") : "";
    input.value = ""; // Or choosing the same file again would be no change.
    const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
    // A tournament's game has the number that its site shows. Any other has its place in the file.
    const own = lines.map((line) => Number(/"number":\s*"?(\d+)/.exec(line)?.[1]));
    const areUsable = !own.some(Number.isNaN) && new Set(own).size === own.length;
    const numbers = areUsable ? own : lines.map((_, index) => index + 1);
    const fault = lines.length ? null : `That file is empty, unreadable or over ${MAX_RECORDS_MB} MB.`;
    return (state) => (state.records = { file: file.name, lines, numbers, fault, number: numbers[0], step: 0 });
  },
  chooseRecord({ records }, { value }) {
    Object.assign(records, { number: nearest(records.numbers, value), step: 0 });
  },
  exploreRecord(state) {
    const { game: name, connect, rule_set, frames } = answerTo(state, askReview(state)).data;
    const at = Math.min(state.records.step, frames.length - 1);
    Object.assign(state, { players: [PERSON, PERSON], showsValues: true });
    show(state, { name, connect, tokens: shownTokens(rule_set), frames, at }, false);
  },
};
