// A team's page: each game becomes a replay when it is first opened.
"use strict";

for (const game of document.querySelectorAll("details[data-replay]")) {
  const open = () => game.append(new Replay(JSON.parse(game.dataset.replay)).node);
  game.addEventListener("toggle", open, { once: true });
}
