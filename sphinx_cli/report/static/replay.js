// Steps through the recorded frames of one game.
"use strict";

const STORY_STEPS = 150; // keeps a step quick in a game of any length
const wholeNumber = (key, otherwise) => Math.max(0, parseInt(addressed().get(key), 10)) || otherwise;
const [run, game] = [wholeNumber("run", 1), wholeNumber("game", 1)];
const label = byId("heading").dataset.runs > 1 ? `${run}:${game}` : `${game}`;

const chip = (colour, hint = "") =>
  html("span", { class: `chip colour ${colour ?? "unknown"}`, title: hint + (colour ?? "not seen") }, initial(colour));
const badge = (seat) => html("span", { class: `badge seat${seat}` }, seat);

class Replay {
  constructor({ seats, board, frames }) {
    let state = {};
    this.frames = frames.map((frame) => ({ ...frame, state: (state = { ...state, ...frame.state }) }));
    this.seats = seats;
    this.last = frames.length - 1;
    this.drawing = new BoardDrawing(byId("board"), board, seats.length);
    this.timer = null;
    this.viewButtons = ["All", ...seats.map((_, index) => `Seat ${index + 1}`)].map((text) =>
      html("button", { type: "button" }, text));
    byId("views").append(...this.viewButtons);
    byId("position").max = this.last;
    this.listen();
    this.readAddress();
  }

  readAddress() {
    this.viewer = wholeNumber("seat", 0) <= this.seats.length ? wholeNumber("seat", 0) : 0; // 0 sees everything
    this.jump(wholeNumber("step", 0));
  }

  listen() {
    const buttons = {
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      play: () => this.setPlaying(!this.timer),
      forward: () => this.jump(this.step + 1),
      last: () => this.jump(this.last),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    this.viewButtons.forEach((button, seat) => button.addEventListener("click", () => this.viewAs(seat)));
    byId("position").addEventListener("input", (event) => this.jump(Number(event.target.value)));
    byId("speed").addEventListener("change", () => this.setPlaying(Boolean(this.timer)));
    byId("story").addEventListener("click", (event) => {
      const line = event.target.closest("li");
      if (line) this.jump(line.value);
    });
    addEventListener("hashchange", () => this.readAddress());
    // A clicked button gives up the focus, or Space would press it again instead of playing.
    addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
    addEventListener("keydown", (event) => {
      const action = {
        " ": event.target.matches("button") ? null : buttons.play,
        ArrowLeft: event.shiftKey ? () => this.jump(this.nextTurn(-1)) : buttons.back,
        ArrowRight: event.shiftKey ? () => this.jump(this.nextTurn(1)) : buttons.forward,
        Home: buttons.first,
        End: buttons.last,
        ...Object.fromEntries(this.viewButtons.map((_, seat) => [seat, () => this.viewAs(seat)])),
      }[event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
      event.preventDefault();
      action();
    });
  }

  nextTurn(direction) {
    let step = this.step + direction;
    while (this.frames[step] && !this.frames[step].roll) step += direction;
    return step;
  }

  viewAs(seat) {
    this.viewer = seat;
    this.show(this.step);
  }

  jump(step) {
    this.setPlaying(false);
    this.show(Math.max(0, Math.min(this.last, step)));
  }

  setPlaying(playing) {
    clearInterval(this.timer);
    this.timer = null;
    byId("play").textContent = playing ? "Pause" : "Play";
    if (!playing) return;
    const advance = () => {
      this.show(this.step === this.last ? 0 : this.step + 1);
      if (this.step === this.last) this.setPlaying(false);
    };
    this.timer = setInterval(advance, Number(byId("speed").value));
    advance();
  }

  // What a bot has seen, and what it says while it thinks, are its own.
  mayKnowMindOf(seat) {
    return !this.viewer || this.viewer === seat;
  }

  sentence(frame) {
    return frame.told?.[this.viewer - 1] ?? frame.text;
  }

  show(step) {
    this.step = step;
    const frame = this.frames[step];
    const { state } = frame;
    this.drawing.show(state, frame.trail, this.viewer ? state.known[this.viewer - 1] : state.sphinxes);
    this.viewButtons.forEach((button, seat) => button.setAttribute("aria-pressed", seat === this.viewer));
    byId("position").value = step;
    byId("when").textContent = `${state.round ? `Round ${state.round}` : "Start"} · step ${step} of ${this.last}`;
    byId("dice").replaceChildren(...state.dice.map((die) => html("span", { class: "die", title: "unused die" }, die)));
    byId("sentence").textContent = this.sentence(frame);
    byId("details").replaceChildren(
      ...(frame.why ?? []).map((why) => html("p", {}, why)),
      frame.think ? html("p", { class: "note" }, `Thought for ${frame.think}`) : "",
      ...(this.mayKnowMindOf(state.seat) ? frame.info ?? [] : []).map((line) => html("code", {}, line)));
    const chances = this.seats.map((_, index) => this.chancesOf(index + 1));
    byId("seats").replaceChildren(...chances.map((soFar, index) => this.seatCard(index + 1, state, soFar.at(-1))));
    this.showChances(chances);
    this.showStory();
    setAddress({ run, game, step, seat: this.viewer });
  }

  chancesOf(seat) {
    const frames = this.mayKnowMindOf(seat) ? this.frames.slice(0, this.step + 1) : [];
    return frames.flatMap(({ state, win }, step) => (state.seat === seat && win >= 0 ? [{ step, win }] : []));
  }

  seatCard(seat, state, chance) {
    const { name, page } = this.seats[seat - 1];
    const [square, hand, known] = [state.at, state.hands, state.known].map((bySeat) => bySeat[seat - 1]);
    const where = square === null ? "out" : `square ${square}`;
    const seen = (colour, slot) => {
      if (this.mayKnowMindOf(seat) || !colour) return chip(colour, `${SLOTS[slot]}: `);
      return html("span", { class: "chip colour unknown", title: `${SLOTS[slot]}: seen by ${name}` }, "✓");
    };
    return html("div", { class: `card seat-card${seat === state.seat ? " active" : ""}` },
      html("div", { class: "who" }, badge(seat), html("a", { href: page }, name),
        html("span", { class: "note" }, chance ? `${Math.round(chance.win * 100)}% to win · ${where}` : where)),
      html("div", { class: "hand" }, html("span", { class: "note" }, hand.length ? "Cards" : "No cards"),
        ...hand.map((colour) => chip(colour))),
      html("div", { class: "known" }, html("span", { class: "note" }, "Seen"), ...known.map(seen)));
  }

  showChances(chances) {
    const panel = byId("chances");
    panel.hidden = !this.frames.some(({ state, win }) => win >= 0 && this.mayKnowMindOf(state.seat));
    const x = ({ step }) => `${2 + (96 * step) / Math.max(1, this.last)}%`;
    const y = ({ win }) => `${90 - 80 * win}%`;
    const rules = [0, 0.5, 1].map((win) => svg("g", { class: "rule" },
      svg("line", { x2: "100%", y1: y({ win }), y2: y({ win }) }),
      svg("text", { x: -4, y: y({ win }) }, `${100 * win}%`)));
    const curves = chances.flatMap((all, index) => {
      const points = all.filter((_, i) => (all.length - 1 - i) % Math.ceil(all.length / 200) === 0);
      const end = points.at(-1);
      if (!end) return [];
      const lines = points.slice(1).map((to, i) =>
        svg("line", { x1: x(points[i]), y1: y(points[i]), x2: x(to), y2: y(to) }));
      return svg("g", { class: `curve seat${index + 1}` }, ...lines,
        svg("circle", { cx: x(end), cy: y(end), r: 8 }), svg("text", { x: x(end), y: y(end) }, index + 1));
    });
    panel.querySelector("svg").replaceChildren(...rules, ...curves);
  }

  showStory() {
    const first = Math.max(0, this.step - STORY_STEPS);
    const story = byId("story");
    story.replaceChildren(...this.frames.slice(first, this.step + 1).map((frame, index) =>
      html("li", { value: first + index, class: frame.roll ? "turn" : "" }, this.sentence(frame))));
    story.scrollTop = story.scrollHeight;
  }
}

// Called by the game's file under replays/.
function showReplay(recorded) {
  byId("heading").append(`: ${recorded.seats.map((seat) => seat.name).join(" v ")}`);
  byId("replay").hidden = false;
  new Replay(recorded);
}

byId("heading").textContent = `Game ${label}`;
byId("mend").textContent = `--game ${label}`;
document.title = document.title.replace("Replay", `Game ${label}`);
addEventListener("hashchange", (event) => {
  if (wholeNumber("run", 1) === run && wholeNumber("game", 1) === game) return;
  event.stopImmediatePropagation();
  location.reload();
});
const gameFile = html("script", { src: `replays/${run}-${game}.js` });
gameFile.addEventListener("error", () => (byId("missing").hidden = false));
document.head.append(gameFile);
