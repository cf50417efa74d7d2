// Opens the game that the address names, and keeps the address at the step that is shown.
"use strict";

// Returns the whole number that the address gives for `key`, or `otherwise`.
function wholeNumber(key, otherwise) {
  const number = parseInt(addressed().get(key), 10);
  return number >= 0 ? number : otherwise;
}

// On a server, `own` asks for the entrant's own copy of a game, and `practice` names its practice games.
const addressedGame = () => ({
  run: wholeNumber("run", 1),
  game: wholeNumber("game", 1),
  own: wholeNumber("own", ""),
  practice: wholeNumber("practice", ""),
});
const opened = addressedGame();
const label = byId("heading").dataset.labelsRuns && !opened.practice ? `${opened.run}:${opened.game}` : `${opened.game}`;
const title = `${opened.practice ? "Practice game" : "Game"} ${label}`;
const replay = new Replay({ onShow: () => setAddress({ ...opened, step: replay.step, seat: replay.viewer || "" }) });

function readAddress() {
  replay.viewer = wholeNumber("seat", 0) <= replay.seats.length ? wholeNumber("seat", 0) : 0;
  const asked = replay.frames.findIndex(({ question }) => question === wholeNumber("question", 0));
  replay.jump(asked >= 0 ? asked : wholeNumber("step", replay.stepOfForfeit(wholeNumber("forfeit", 0))));
}

// Called by the game's file under replays/.
function showReplay(recorded) {
  replay.load(recorded, title);
  readAddress();
}

const showMissing = () => (byId("missing").hidden = false);
const loadPublicReplay = () => loadData(`replays/${opened.run}-${opened.game}.js`, showMissing);

byId("heading").textContent = title;
byId("flag")?.replaceChildren(`--game ${label}`);
document.title = document.title.replace("Replay", title);
addEventListener("hashchange", () => {
  if (JSON.stringify(addressedGame()) !== JSON.stringify(opened)) location.reload();
  else if (replay.frames) readAddress();
});
if (typeof askAsEntrant === "function" && (opened.own || opened.practice)) {
  const path = opened.practice ? `practice/${opened.practice}` : `replays/${opened.run}`;
  askAsEntrant(`${path}/${opened.game}`).then((answer) => answer.json())
    .then(showReplay, opened.practice ? showMissing : loadPublicReplay);
} else {
  loadPublicReplay();
}
