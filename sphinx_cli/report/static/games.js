// The list of games. Only one page of rows is ever in the document, so its length costs little.
"use strict";

const PAGE_ROWS = 50;

// Called by game-list.js.
function showGames({ bots, games: rows }) {
  const games = rows.map(([run, number, seats, winner, rounds, replay, ...forfeits]) =>
    ({ run, number, seats, winner, rounds, replay, forfeits }));
  const form = byId("filters");
  const table = byId("games");
  let matching = games;
  let start = 0;

  function readAddress() {
    const address = addressed();
    for (const field of form.elements) {
      if (field.type === "checkbox") field.checked = address.has(field.name);
      else field.value = address.get(field.name) ?? "";
    }
    applyFilters();
  }

  function applyFilters() {
    const anyBot = !form.elements.bot.value;
    for (const control of form.querySelectorAll("[data-needs-bot]")) control.disabled = anyBot;
    if (anyBot && form.elements.result.value === "loss") form.elements.result.value = "";
    const filters = Object.fromEntries(new FormData(form));
    matching = games.filter(matcher(filters));
    if (filters.order) matching.sort((a, b) => (a.rounds - b.rounds) * (filters.order === "short" ? 1 : -1));
    setAddress(filters);
    showPage(0);
  }

  function showPage(first) {
    start = first;
    const shown = matching.slice(start, start + PAGE_ROWS);
    const [from, to, total] = [start + 1, start + shown.length, matching.length].map((n) => n.toLocaleString("en"));
    table.tBodies[0].replaceChildren(...shown.map((game) => gameRow(game, bots, table.dataset)));
    byId("count").textContent = shown.length ? `${from} to ${to} of ${total}` : "No game matches";
    byId("earlier").disabled = start === 0;
    byId("later").disabled = start + PAGE_ROWS >= matching.length;
  }

  for (const select of [form.elements.bot, form.elements.rival]) {
    select.append(...bots.map((bot, index) => html("option", { value: index + 1 }, bot.name)));
  }
  form.addEventListener("input", applyFilters);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("earlier").addEventListener("click", () => showPage(start - PAGE_ROWS));
  byId("later").addEventListener("click", () => showPage(start + PAGE_ROWS));
  addEventListener("hashchange", readAddress);
  readAddress();
}

const forfeitOf = (game, seat) => game.forfeits.find(([out]) => out === seat)?.[1];

// With seat 0, whether the game ended that way for anyone.
const RESULTS = {
  win: (game, seat) => (seat ? game.winner === seat : game.winner),
  loss: (game, seat) => (game.winner ? game.winner !== seat : forfeitOf(game, seat)),
  draw: (game, seat) => !game.winner && !forfeitOf(game, seat),
  forfeit: (game, seat) => (seat ? forfeitOf(game, seat) : game.forfeits.length),
};

function matcher({ bot, rival, result, seat, game: label, replay }) {
  const [number, run] = label.trim().split(":").reverse();
  return (game) => {
    const botSeat = bot ? game.seats.indexOf(bot - 1) + 1 : 0;
    return (!bot || botSeat)
      && (!rival || (rival !== bot && game.seats.includes(rival - 1)))
      && (!seat || botSeat === Number(seat))
      && (!result || RESULTS[result](game, botSeat))
      && (!number || game.number === Number(number))
      && (!run || game.run === Number(run))
      && (!replay || game.replay);
  };
}

function gameRow(game, bots, { runs, seats }) {
  const label = runs > 1 ? `${game.run}:${game.number}` : `${game.number}`;
  const link = { class: "replay", href: `replay.html#run=${game.run}&game=${game.number}`, title: "Replay" };
  const cells = Array.from({ length: seats }, (_, index) => seatCell(game, index + 1, bots[game.seats[index]]));
  const number = html("td", {}, game.replay ? html("a", link, label) : label);
  return html("tr", {}, number, ...cells, html("td", {}, game.rounds));
}

function seatCell(game, seat, bot) {
  if (!bot) return html("td");
  const won = game.winner === seat;
  const fate = won ? "won" : (forfeitOf(game, seat) ?? (game.winner ? "" : "draw"));
  const tag = fate && html("span", { class: `tag ${fate}` }, fate);
  return html("td", { class: won ? "seat winner" : "seat" }, html("a", { href: bot.page }, bot.name), " ", tag);
}
