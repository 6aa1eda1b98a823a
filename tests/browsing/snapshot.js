// All that the explorer shows, at one instant.
() => {
  const byId = (id) => document.getElementById(id);
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.checkVisibility());
  const rows = [];
  for (const cell of shown("#board .cell")) {
    const row = parseInt(cell.dataset.cell);
    rows[row] = (rows[row] ?? "") + (cell.matches(".wall") ? "W" : cell.querySelector(".token").textContent || ".");
  }
  return {
    address: location.hash.slice(1),
    grid: rows.join("/"),
    position: byId("position").textContent,
    headline: byId("status").querySelector("b")?.textContent ?? "Opening…",
    menus: Object.fromEntries(shown("select[id]").map((menu) => [menu.id, menu.value])),
    enabled: shown("button[id]:not([aria-disabled=true])").map((button) => button.id),
    pressed: shown("[aria-pressed=true]").map((button) => button.id),
    showsValues: byId("values").checked,
    marks: Object.fromEntries(shown("#board .cell[title]").map((cell) => [cell.dataset.cell, cell.title])),
    nodes: shown(".level:nth-child(2) .node").map((node) => node.ariaLabel),
    strokes: byId("board").querySelectorAll("line").length,
  };
}
