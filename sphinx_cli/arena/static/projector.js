// Replays the latest games one after another, beside the top of the table.
"use strict";

const POLL_MILLISECONDS = 3000;
const RESULT_MILLISECONDS = 4000; // for which the end of a game stays
const REMEMBERED_GAMES = 200;

const replay = new Replay({ onEnd: () => setTimeout(showNextGame, RESULT_MILLISECONDS) });
let latest = []; // as "RUN-GAME", the newest first
let shown = []; // the same, in the order in which they were shown

// Shows the newest game that has not been shown, and otherwise the one that was shown longest ago.
function showNextGame() {
  if (replay.timer) return; // a viewer has started this one again
  const next = latest.find((game) => !shown.includes(game)) ?? shown.find((game) => latest.includes(game));
  const tryLater = () => setTimeout(showNextGame, latest.length ? POLL_MILLISECONDS : 500);
  if (!next) return tryLater();
  shown = [...shown.filter((game) => game !== next), next].slice(-REMEMBERED_GAMES);
  loadData(`replays/${next}.js`, tryLater);
}

// Called by the game's file under replays/.
function showReplay(recorded) {
  const [run, game] = shown.at(-1).split("-");
  replay.load(recorded, `Game ${byId("heading").dataset.labelsRuns ? `${run}:` : ""}${game}`);
  replay.show(0);
  if (replay.last) replay.setPlaying(true);
  else replay.onEnd();
}

async function poll() {
  try {
    const { headline, bots, games } = await (await fetch("api/latest", { cache: "no-cache" })).json();
    latest = games.map((game) => game.join("-"));
    byId("headline").textContent = headline;
    document.querySelector("#leaders tbody").replaceChildren(...bots.map(([rank, name, elo]) =>
      html("tr", {}, html("td", { class: "rank" }, rank ?? "-"), html("th", {}, html("bdi", {}, name)), html("td", {}, elo))));
  } catch {
    // The server is away. The games that are known go on.
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

document.body.classList.add("projector");
byId("heading").textContent = "Waiting for the first game";
poll();
showNextGame();
