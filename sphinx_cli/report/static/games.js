// The list of games. Only one page of rows is ever in the document, so its length costs little.
"use strict";

const PAGE_ROWS = 50;

// Called by game-list.js.
function showGames({ bots, finals, repeats, explanations, games: rows }) {
  const games = rows.map(([run, number, seats, winner, rounds, replay, ...forfeits]) =>
    ({ run, number, seats, winner, rounds, replay, forfeits, final: finals.includes(run), repeats: repeats[`${run}:${number}`] }));
  const form = byId("filters");
  const { bot, opponent, result } = form.elements;
  const table = byId("games");
  const pagers = document.querySelectorAll(".pager");
  let filters = {};
  let matching = games;
  let page = 1;

  function readAddress() {
    const address = addressed();
    for (const select of [bot, opponent]) offerBots(select, address.get(select.name));
    for (const field of form.elements) {
      if (field.type === "checkbox") field.checked = address.has(field.name);
      else field.value = address.get(field.name) ?? "";
    }
    applyFilters();
    showPage(parseInt(address.get("page"), 10) || 1);
  }

  // An address can name a bot that this report does not have. It then matches no game, rather than all.
  function offerBots(select, key) {
    const unknown = key && !bots.some((known) => known.key === key);
    select.replaceChildren(
      html("option", { value: "" }, "any"),
      ...bots.map((known) => html("option", { value: known.key }, known.name)),
      ...(unknown ? [html("option", { value: key }, "not in this report")] : []));
  }

  function applyFilters() {
    for (const control of form.querySelectorAll("[data-needs]")) {
      control.disabled = control.dataset.needs.split(" ").some((name) => !form.elements[name].value);
    }
    if (result.selectedOptions[0]?.disabled ?? true) result.value = "";
    filters = Object.fromEntries(new FormData(form));
    matching = games.filter(matcher(filters, bots));
    if (filters.order) matching.sort((a, b) => (a.rounds - b.rounds) * (filters.order === "short" ? 1 : -1));
    byId("third").hidden = !(table.dataset.seats > 2 && filters.opponent && filters.result === "loss");
  }

  function showPage(wanted) {
    const pages = Math.ceil(matching.length / PAGE_ROWS);
    page = Math.max(1, Math.min(pages, wanted));
    const start = (page - 1) * PAGE_ROWS;
    const shown = matching.slice(start, start + PAGE_ROWS);
    const [from, to, total] = [start + 1, start + shown.length, matching.length].map((n) => n.toLocaleString("en"));
    table.tBodies[0].replaceChildren(...shown.map((game) => gameRow(game, bots, explanations, table.dataset, filters.bot)));
    for (const pager of pagers) {
      pager.querySelector(".count").textContent = shown.length ? `${from} to ${to} of ${total}` : "No game matches";
      pager.querySelector(".earlier").disabled = page === 1;
      pager.querySelector(".later").disabled = page >= pages;
    }
    setAddress({ ...filters, page: page > 1 ? page : "" });
  }

  form.addEventListener("input", () => {
    applyFilters();
    showPage(1);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  for (const button of document.querySelectorAll(".pager button")) {
    button.addEventListener("click", () => {
      showPage(page + (button.matches(".later") ? 1 : -1));
      if (button.closest(".below")) pagers[0].scrollIntoView();
    });
  }
  addEventListener("hashchange", readAddress);
  readAddress();
}

const forfeitOf = (game, seat) => game.forfeits.find(([out]) => out === seat)?.[1];

// With seat 0, whether the game ended that way for anyone.
const RESULTS = {
  win: (game, seat) => (seat ? game.winner === seat : game.winner),
  loss: (game, seat) => (game.winner ? game.winner !== seat : forfeitOf(game, seat)),
  beaten: (game, seat, opponentSeat) => game.winner === opponentSeat,
  draw: (game, seat) => !game.winner && !forfeitOf(game, seat) && game.forfeits.length < game.seats.length,
  forfeit: (game, seat) => (seat ? forfeitOf(game, seat) : game.forfeits.length),
};

function matcher({ bot, opponent, result, seat, stage, game: label, replay }, bots) {
  const [number, run] = label.trim().split(":").reverse();
  const [botNumber, opponentNumber] = [bot, opponent].map((key) => bots.findIndex((known) => known.key === key));
  return (game) => {
    const [botSeat, opponentSeat] = [botNumber, opponentNumber].map((one) => game.seats.indexOf(one) + 1);
    return (!bot || botSeat)
      && (!opponent || (opponentSeat && opponentSeat !== botSeat))
      && (!seat || botSeat === Number(seat))
      && (!result || RESULTS[result](game, botSeat, opponentSeat))
      && (!stage || game.final === (stage === "final"))
      && (((!number || game.number === Number(number)) && (!run || game.run === Number(run))) || game.repeats === label.trim())
      && (!replay || game.replay);
  };
}

function gameRow(game, bots, explanations, { labelsRuns, seats }, chosenBot) {
  const label = labelsRuns ? `${game.run}:${game.number}` : `${game.number}`;
  const chosenSeat = game.seats.findIndex((one) => bots[one].key === chosenBot) + 1;
  const place = forfeitOf(game, chosenSeat) ? `&forfeit=${chosenSeat}` : "";
  const link = { class: "replay", href: `replay.html#run=${game.run}&game=${game.number}${place}`, title: "Replay" };
  const cells = Array.from({ length: seats }, (_, index) =>
    seatCell(game, index + 1, bots[game.seats[index]], explanations));
  const final = game.final && html("span", { class: "tag draw" }, "final");
  const again = game.repeats && html("div", { class: "note" }, `${game.repeats} played again`);
  const number = html("td", { class: "number" }, game.replay ? html("a", link, label) : label, final && " ", final, again);
  return html("tr", {}, number, ...cells, html("td", { class: "rounds" }, game.rounds));
}

function seatCell(game, seat, bot, explanations) {
  if (!bot) return html("td", { class: "seat" });
  const won = game.winner === seat;
  const result = won ? "won" : (forfeitOf(game, seat) ?? (game.winner ? "" : "draw"));
  const tag = result && html("span", { class: `tag ${result}` }, result);
  const [message, line] = explanations[game.forfeits.find(([out]) => out === seat)?.[2]] ?? [];
  const why = message && html("div", { class: "note why" }, ...withCode(message), line && " It sent: ", line && html("code", {}, line));
  return html("td", { class: won ? "seat winner" : "seat" }, botLink(bot), " ", tag, why);
}

loadData("game-list.js", () => (byId("count").textContent = "The list could not be loaded."));
