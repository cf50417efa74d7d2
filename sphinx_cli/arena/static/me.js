// An entrant's own page. Its parts come from the server as the entrant's token asks for them.
"use strict";

const BUSY_MILLISECONDS = 600; // between two looks while a check or practice is under way
const CALM_MILLISECONDS = 3000;
const FEEDBACK_MILLISECONDS = 20000; // the feedback costs the server an analysis, so it follows less often
const MIB = 1024 * 1024;

let status = null;
let wake = () => {};

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
const isUnderWay = (ticket) => ["waiting", "running"].includes(ticket?.status);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

// A screen reader speaks a status whenever its text is set, so it is set only when it changes.
function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function verdict({ status: state, version, playing, ahead }) {
  return {
    waiting: ahead ? `Waiting, with ${plural(ahead, "upload")} before it.` : "Waiting for its check.",
    running: "Building and checking.",
    new: `Version ${version} is in.`,
    updated: `Version ${version} is in.`,
    unchanged: `Nothing has changed: version ${version} has the same files.`,
  }[state] ?? `It is not in.${playing ? ` Version ${playing} still plays.` : ""}`;
}

function uploadItem(upload, index) {
  const isIn = ["new", "updated", "unchanged"].includes(upload.status);
  const output = upload.output && html("pre", { tabindex: 0, "aria-label": "The output of its build and check" }, upload.output);
  const shownAtOnce = index === 0 && !isIn ? { open: "" } : {};
  return html("li", {},
    html("span", { class: `tag ${isUnderWay(upload) ? "draw" : isIn ? "won" : ""}` }, upload.status), " ",
    html("strong", {}, verdict(upload)), " ",
    html("span", { class: "note" }, html("bdi", {}, upload.what), ", ", when(upload.received)),
    upload.problem && html("pre", { tabindex: 0, "aria-label": "Why it is not in" }, upload.problem),
    ...upload.notes.map((note) => html("p", { class: "note" }, ...withCode(note))),
    output && html("details", upload.problem ? {} : shownAtOnce, html("summary", {}, "The build and the check"), output));
}

function showStatus(before) {
  const { name, alias, refusal, deadline, uploads, practice, playing } = status;
  update(byId("name"), html("h1", {}, html("bdi", {}, name)));
  say("alias", alias);
  say("rules", refusal ?? `Up to ${status.upload_bytes / MIB} MiB. You have ${plural(status.versions_left, "new version")} `
    + `left for now; a broken upload does not count.${deadline ? ` The deadline is ${when(deadline)}.` : ""}`);
  byId("rules").className = refusal ? "notice" : "note";
  byId("uploads").hidden = !uploads.length;
  update(byId("uploads"), html("ul", {}, ...uploads.map(uploadItem)));
  if (isUnderWay(uploads[0]) || before?.uploads[0]?.status !== uploads[0]?.status && before) say("upload-news", verdict(uploads[0]));
  byId("practice-section").hidden = !playing;
  if (practice && JSON.stringify(practice) !== JSON.stringify(before?.practice)) {
    const { status: state, what, version, problem, number } = practice;
    const news = { waiting: "Waiting for a free core.", running: `Playing against ${what}.`, played: `Version ${version} against ${what}:` };
    say("practice-news", news[state] ?? problem);
    byId("practice-games").replaceChildren();
    if (state === "played") showPart("practice-games", `practice/${number}`);
  }
}

const loading = new Set();

// The server has escaped all that a bot or an entrant wrote, and the page's policy allows no inline script.
async function showPart(id, path) {
  if (loading.has(id)) return false;
  loading.add(id);
  try {
    update(byId(id), parsed(await (await askAsEntrant(path)).text()).body);
    return true;
  } catch {
    return false; // the look at the status reports the trouble
  } finally {
    loading.delete(id);
  }
}

const feedback = { games: "", due: 0 };

async function showResults() {
  await showPart("results", "results");
  if (loading.has("decisions")) return;
  const games = document.querySelector("[data-games]")?.dataset.games ?? "";
  const isNewVersion = parseInt(games, 10) !== parseInt(feedback.games, 10) || feedback.games.endsWith(":0");
  if (games === feedback.games || (Date.now() < feedback.due && !isNewVersion)) return;
  const isShown = (await showPart("feedback", "feedback")) && (await showPart("decisions", "decisions"));
  if (isShown) Object.assign(feedback, { games, due: Date.now() + FEEDBACK_MILLISECONDS });
}

function showTrouble(text) {
  say("trouble", text);
  byId("trouble").hidden = !text;
}

async function look() {
  try {
    const before = status;
    status = await (await askAsEntrant("")).json();
    showTrouble("");
    showStatus(before);
    if (status.uploads[0]?.status !== "running" || !before) showResults(); // until its check ends, a version counts as broken
  } catch (error) {
    showTrouble(error.message);
    if (error.status === 401) {
      storeToken(null);
      status = null;
    }
  }
  byId("own").hidden = !status;
}

// Sends a form's request. The button stays enabled, so that it keeps the focus.
function onSubmit(id, send) {
  let isSending = false;
  byId(id).addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    await send(byId(id).elements).catch((error) => say(`${id}-news`, error.message));
    isSending = false;
    wake();
  });
}

onSubmit("upload", async ({ file: { files: [file] } }) => {
  if (status.refusal) throw new Error(`Not sent. ${status.refusal}`);
  if (file.size > status.upload_bytes) throw new Error(`Not sent: the limit is ${status.upload_bytes / MIB} MiB.`);
  say("upload-news", "Sending.");
  await askAsEntrant(`uploads?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
  say("upload-news", "Received.");
  byId("upload").reset();
});
onSubmit("practice", ({ opponent }) => askAsEntrant(`practice?opponent=${opponent.value}`, { method: "POST" }));
onSubmit("sign-in", async ({ token }) => {
  storeToken(token.value.split("#").at(-1).trim());
  location.reload();
});
byId("sign-out").addEventListener("click", () => {
  storeToken(null);
  location.reload();
});

// The token leaves the address at once, so that it is not shown, shared or bookmarked by accident.
function takeTokenFromLink() {
  if (location.hash.length <= 1) return false;
  storeToken(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
  return true;
}

addEventListener("hashchange", () => takeTokenFromLink() && location.reload());
if (!takeTokenFromLink()) storeToken(storedToken());
say("command", `sphinx submit ${new URL(".", location)} FOLDER`);
(async () => {
  while (storedToken()) {
    if (!document.hidden || !status) await look();
    if (!storedToken()) break;
    const isBusy = status?.uploads.some(isUnderWay) || isUnderWay(status?.practice);
    await Promise.race([pause(isBusy ? BUSY_MILLISECONDS : CALM_MILLISECONDS), new Promise((resolve) => (wake = resolve))]);
  }
  byId("sign-in").hidden = false;
})();
