// Steps through the recorded frames of one game.
"use strict";

const STORY_STEPS = 150; // keeps a step quick in a game of any length

const chip = (colour, hint = "") =>
  html("span", { class: `chip colour ${colour ?? "unknown"}`, title: hint + (colour ?? "not seen") }, initial(colour));
const badge = (seat) => html("span", { class: `badge seat${seat}` }, seat);

// The page has one of these. `onShow` is called after each step, and `onEnd` when playing reaches the end.
class Replay {
  constructor({ onShow = () => {}, onEnd = () => {} }) {
    Object.assign(this, { onShow, onEnd, timer: null, viewButtons: [] });
  }

  load({ seats, names, board, frames, summary, help }, title) {
    if (!this.frames) this.listen();
    let state = {};
    this.frames = frames.map((frame) => ({ ...frame, state: (state = { ...state, ...frame.state }) }));
    Object.assign(this, { seats, names, summary, last: frames.length - 1, step: 0, viewer: 0 }); // viewer 0 sees all
    this.analysed = frames.some((frame) => frame.chances);
    for (const node of document.querySelectorAll(".analysed")) node.hidden = !this.analysed;
    byId("heading").replaceChildren(`${title}: `, ...seats.flatMap(({ name }, index) => [index ? " v " : "", html("bdi", {}, name)]));
    byId("help").hidden = !help.length;
    byId("help").textContent = `Played with help: ${help.join(", ")}`;
    byId("replay").hidden = false;
    byId("position").max = this.last;
    this.drawing = new BoardDrawing(byId("board"), board, seats.length);
    for (const button of this.viewButtons) button.remove();
    this.viewButtons = ["All", ...seats.map((_, index) => `Seat ${index + 1}`)].map((text) =>
      html("button", { type: "button" }, text));
    this.viewButtons.forEach((button, seat) => button.addEventListener("click", () => this.viewAs(seat)));
    byId("views").append(...this.viewButtons);
    byId("accounts").replaceChildren(...summary.map((account, index) => this.accountCard(index + 1, account)));
  }

  // Returns the step of this seat's forfeit, with seat 0 that of the first, and 0 if there is none.
  stepOfForfeit(seat) {
    return Math.max(0, this.frames.findIndex(({ forfeits }) => forfeits?.some((out) => !seat || out.seat === seat)));
  }

  listen() {
    const buttons = {
      first: () => this.jump(0),
      back: () => this.jump(this.step - 1),
      play: () => this.setPlaying(!this.timer),
      forward: () => this.jump(this.step + 1),
      last: () => this.jump(this.last),
      mistake: () => this.jump(this.nextMistake(1)),
    };
    for (const [id, action] of Object.entries(buttons)) byId(id).addEventListener("click", action);
    byId("position").addEventListener("input", (event) => this.jump(Number(event.target.value)));
    byId("speed").addEventListener("change", () => this.setPlaying(Boolean(this.timer)));
    byId("graph").addEventListener("click", (event) => this.jump(stepOnGraph(byId("graph"), event, this.last)));
    byId("story").addEventListener("click", (event) => {
      const line = event.target.closest("li");
      if (line) this.jump(line.value);
    });
    // A clicked button gives up the focus, or Space would press it again instead of playing.
    addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
    addEventListener("keydown", (event) => {
      const action = {
        " ": event.target.matches("button") ? null : buttons.play,
        ArrowLeft: event.shiftKey ? () => this.jump(this.nextTurn(-1)) : buttons.back,
        ArrowRight: event.shiftKey ? () => this.jump(this.nextTurn(1)) : buttons.forward,
        Home: buttons.first,
        End: buttons.last,
        m: buttons.mistake,
        M: () => this.jump(this.nextMistake(-1)),
        ...Object.fromEntries(this.viewButtons.map((_, seat) => [seat, () => this.viewAs(seat)])),
      }[event.key];
      if (!action || event.altKey || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      // Otherwise Firefox would also apply the key to the list of speeds.
      if (event.target.matches("select")) event.target.blur();
      action();
    });
  }

  nextTurn(direction) {
    let step = this.step + direction;
    while (this.frames[step] && !this.frames[step].roll) step += direction;
    return step;
  }

  // Returns the next marked step that the viewer may know of. The search wraps around the ends of the game.
  nextMistake(direction) {
    const marked = this.frames.flatMap((frame, step) => (this.markOf(frame) ? [step] : []));
    if (direction < 0) marked.reverse();
    return marked.find((step) => (step - this.step) * direction > 0) ?? marked[0] ?? this.step;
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
      if (this.step < this.last) return;
      this.setPlaying(false);
      this.onEnd();
    };
    this.timer = setInterval(advance, Number(byId("speed").value));
    advance();
  }

  // What a seat has seen, its `info` lines and the verdicts on its decisions are hidden in the other seats' views.
  showsPrivateOf(seat) {
    return !this.viewer || this.viewer === seat;
  }

  markOf(frame) {
    return frame.mark && this.showsPrivateOf(frame.state.seat) && html("span", { class: `tag ${frame.mark}` }, frame.symbol);
  }

  sentence(frame) {
    return withNames(frame.told?.[this.viewer - 1] ?? frame.text, this.names);
  }

  show(step) {
    this.step = step;
    const frame = this.frames[step];
    const { state } = frame;
    this.drawing.show(state, frame.trail, this.viewer ? state.known[this.viewer - 1] : state.sphinxes);
    this.drawing.showBetter(this.showsPrivateOf(state.seat) ? frame.better : null);
    this.viewButtons.forEach((button, seat) => button.setAttribute("aria-pressed", seat === this.viewer));
    byId("position").value = step;
    byId("mistake").disabled = !this.frames.some((any) => this.markOf(any));
    byId("when").textContent = (state.round ? `Round ${state.round}` : "Start") + (frame.question ? ` · question ${frame.question}` : "");
    byId("summary").hidden = !this.summary.length || this.viewer > 0;
    byId("dice").replaceChildren(...state.dice.map((die) => html("span", { class: "die", title: "unused die" }, die)));
    byId("sentence").replaceChildren(...this.sentence(frame));
    byId("details").replaceChildren(...this.details(frame).filter(Boolean));
    const estimates = this.seats.map((_, index) => this.ownEstimatesOf(index + 1));
    byId("seats").replaceChildren(...estimates.map((soFar, index) => this.seatCard(index + 1, state, soFar.at(-1))));
    this.showGraph(estimates);
    this.showStory();
    this.onShow();
  }

  details(frame) {
    const own = this.showsPrivateOf(frame.state.seat) ? frame : {};
    return [
      ...(frame.forfeits ?? []).flatMap(({ message, line }) => [
        html("p", {}, ...withCode(message)),
        line && html("p", {}, "It sent: ", html("code", {}, line)),
      ]),
      own.judgement && html("p", { class: "judgement" }, this.markOf(frame), " ", own.judgement),
      ...(own.comparison ?? []).map((text) => html("p", { class: "judgement" }, ...withNames(text, this.names))),
      !this.viewer && frame.luck && html("p", { class: "note" }, frame.luck),
      frame.think && html("p", { class: "note" }, `Thought for ${frame.think}`),
      own.infoCut && html("p", { class: "note" }, `Its last ${own.info.length} of ${own.info.length + own.infoCut} lines:`),
      ...(own.info ?? []).map((line) => html("code", {}, line)),
      own.code && html("p", { class: "note code" }, "Code: ", html("code", { title: "For sphinx analyse --code, or sphinx play --from" }, own.code)),
    ];
  }

  accountCard(seat, { account, worst }) {
    const links = worst.map((step) => {
      const frame = this.frames[step];
      const button = html("button", { type: "button" }, `Question ${frame.question}`);
      button.addEventListener("click", () => {
        this.jump(step);
        byId("heading").scrollIntoView();
      });
      return html("li", {}, button, " ", frame.judgement);
    });
    return html("div", { class: "card account" },
      html("div", { class: "who" }, badge(seat), botLink(this.seats[seat - 1])),
      html("p", {}, ...withNames(account.join(" "), this.names)),
      links.length ? html("ul", { "aria-label": "Worst decisions" }, ...links) : html("p", { class: "note" }, "No decision lost enough to be marked."));
  }

  judgedChancesOf(seat) {
    return this.frames.flatMap(({ chances }, step) => (chances ? [{ step, win: chances[seat - 1] }] : []));
  }

  ownEstimatesOf(seat) {
    const frames = this.showsPrivateOf(seat) ? this.frames.slice(0, this.step + 1) : [];
    return frames.flatMap(({ state, win }, step) => (state.seat === seat && win >= 0 ? [{ step, win }] : []));
  }

  seatCard(seat, state, chance) {
    const { name } = this.seats[seat - 1];
    const [square, hand, known] = [state.at, state.hands, state.known].map((bySeat) => bySeat[seat - 1]);
    const where = square === null ? "out" : `square ${square}`;
    const seen = (colour, slot) => {
      if (this.showsPrivateOf(seat) || !colour) return chip(colour, `${SLOTS[slot]}: `);
      return html("span", { class: "chip colour unknown", title: `${SLOTS[slot]}: seen by ${name}` }, "✓");
    };
    return html("div", { class: `card seat-card${seat === state.seat ? " active" : ""}` },
      html("div", { class: "who" }, badge(seat), botLink(this.seats[seat - 1]),
        html("span", { class: "note" }, chance ? `${Math.round(chance.win * 100)}% to win · ${where}` : where)),
      html("div", { class: "hand" }, html("span", { class: "note" }, hand.length ? "Cards" : "No cards"),
        ...hand.map((colour) => chip(colour))),
      html("div", { class: "known" }, html("span", { class: "note" }, "Seen"), ...known.map(seen)));
  }

  // The analysis knows what every seat has seen, so a seat's view falls back on that bot's own estimates.
  showGraph(estimates) {
    const judged = this.analysed && !this.viewer;
    const curves = judged ? this.seats.map((_, index) => this.judgedChancesOf(index + 1)) : estimates;
    const marks = this.frames.flatMap(({ mark, state }, step) => (judged && mark ? [{ step, seat: state.seat, mark }] : []));
    byId("chances").hidden = !judged && !this.frames.some(({ state, win }) => win >= 0 && this.showsPrivateOf(state.seat));
    byId("source").textContent = judged ? `${byId("source").dataset.scale}; dots are mistakes` : "by each bot's own estimate";
    drawGraph(byId("graph"), { curves, marks, step: this.step, last: this.last });
  }

  showStory() {
    const first = Math.max(0, this.step - STORY_STEPS);
    const story = byId("story");
    story.replaceChildren(...this.frames.slice(first, this.step + 1).map((frame, index) =>
      html("li", { value: first + index, class: frame.roll ? "turn" : "" }, ...this.sentence(frame), " ", this.markOf(frame))));
    story.scrollTop = story.scrollHeight;
  }
}
