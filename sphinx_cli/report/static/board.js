// Draws a board and recorded states on it. It knows where things are, and nothing of the rules.
"use strict";

const CELL = 60;
const RIM = 6;
const SHELF = 74; // below the board, for the edge sphinxes
const MIN_CELL_PIXELS = 28; // a board too large for this scrolls, and follows the mover
const SLOTS = ["g1", "g2", "g3", "e1", "e2", "e3"];
const HAND = "M-8 13-14 1l3-2 4 4v-13h3.4v10h1v-13h3.4v13h1v-12h3.4v12h1v-8h3.4v14l-3 7z";
const HEADDRESS = "M-9-17h18l8 9 5 24h-12l-3 4h-14l-3-4h-12l5-24z";
const TREASURE = "M-10-12h20l8 10-18 19-18-19zM-18-2h36M-6-2 0 17 6-2 0-12z";
const DOOR = "M-14 0l8-7v4h12v-4l8 7-8 7v-4h-12v4z";

const initial = (colour) => (colour ? colour[0].toUpperCase() : "?");
const place = ([x, y], more = "") => ({ transform: `translate(${x} ${y}) ${more}` });

class BoardDrawing {
  constructor(root, board, players) {
    this.board = board;
    const width = board.size * CELL;
    root.setAttribute("viewBox", `${-RIM} ${-RIM} ${width + 2 * RIM} ${width + 2 * RIM + SHELF}`);
    this.frame = root.parentElement;
    root.style.minWidth = root.style.minHeight = `${board.size * MIN_CELL_PIXELS}px`;
    this.trail = svg("polyline", { class: "trail" });
    this.better = svg("g", { class: "better" });
    this.target = svg("circle", { class: "target", r: 22 });
    this.sphinxes = SLOTS.map((_, index) =>
      svg("g", place(index < 3 ? this.centre(board.gate + index) : [width - (5.5 - index) * CELL, width + 42])));
    this.pawns = Array.from({ length: players }, (_, index) =>
      svg("g", { "data-seat": index + 1 }, svg("circle", { r: 16 }), svg("text", {}, index + 1)));
    this.squares = board.cells.map((_, square) => this.square(square));
    root.replaceChildren(
      ...this.squares,
      this.trail,
      svg("path", { class: "walls", d: this.walls() }),
      ...board.doors.map(([outer, inner]) => this.door(outer, inner)),
      ...this.furniture(),
      svg("text", { class: "caption", x: width - 3 * CELL - 4, y: width + 46 }, "edge"),
      ...this.sphinxes,
      this.target,
      this.better,
      ...this.pawns,
    );
  }

  centre(square) {
    const [row, column] = this.board.cells[square];
    return [(column + 0.5) * CELL, (row + 0.5) * CELL];
  }

  square(square) {
    const [x, y] = this.centre(square).map((middle) => middle - CELL / 2);
    const inner = square >= this.board.gate;
    return svg("g", { class: inner ? "square inner" : "square" },
      svg("rect", { x, y, width: CELL, height: CELL }),
      !inner && svg("text", { x: x + 5, y: y + 14 }, square || "start"));
  }

  // A wall parts any two neighbours that do not follow each other in the corridor.
  walls() {
    const { cells, size } = this.board;
    const squareAt = new Map(cells.map((cell, square) => [`${cell}`, square]));
    const walled = (square, cell) => Math.abs(squareAt.get(`${cell}`) - square) > 1;
    const inside = cells.map(([row, column], square) =>
      (walled(square, [row + 1, column]) ? `M${column * CELL} ${(row + 1) * CELL}h${CELL}` : "")
      + (walled(square, [row, column + 1]) ? `M${(column + 1) * CELL} ${row * CELL}v${CELL}` : ""));
    return `M0 0H${size * CELL}V${size * CELL}H0z${inside.join("")}`;
  }

  door(outer, inner) {
    const [[x1, y1], [x2, y2]] = [this.centre(outer), this.centre(inner)];
    return svg("g", { class: "door", ...place([(x1 + x2) / 2, (y1 + y2) / 2], x1 === x2 ? "rotate(90)" : "") },
      svg("title", {}, `door between ${outer} and ${inner}`),
      svg("rect", { x: -3.5, y: -14, width: 7, height: 28 }),
      svg("path", { d: DOOR }));
  }

  furniture() {
    const { cards, mummies, cells } = this.board;
    const thing = (kind, square, label, ...shapes) =>
      svg("g", { class: kind, ...place(this.centre(square), "translate(2 3)") }, svg("title", {}, label), ...shapes);
    return [
      ...cards.map(([square, colour]) => thing(`colour ${colour}`, square, `${colour} card`,
        svg("rect", { x: -12, y: -16, width: 24, height: 32, rx: 4 }), svg("text", {}, initial(colour)))),
      ...mummies.map((square) => thing("mummy", square, "mummy hand", svg("path", { d: HAND }))),
      svg("path", { class: "treasure", d: TREASURE, ...place(this.centre(cells.length - 1)) }),
    ];
  }

  // `colours` are by slot, null where the viewer has not looked.
  show({ at, to, seat }, trail, colours) {
    this.trail.setAttribute("points", (trail ?? []).map((square) => this.centre(square)).join(" "));
    this.target.style.display = to === null ? "none" : "";
    if (to !== null) filled(this.target, place(this.centre(to)), []);
    this.sphinxes.forEach((sphinx, index) => {
      sphinx.setAttribute("class", `sphinx ${index < 3 ? "guard" : "edge"} colour ${colours[index] ?? "unknown"}`);
      sphinx.replaceChildren(
        svg("title", {}, `${SLOTS[index]}: ${colours[index] ?? "not seen"}`),
        svg("path", { d: HEADDRESS, transform: "translate(0 5)" }),
        svg("text", { y: 6 }, initial(colours[index])),
        svg("text", { class: "slot", y: -20 }, SLOTS[index]));
    });
    this.pawns.forEach((pawn, index) => {
      pawn.setAttribute("class", `pawn seat${index + 1}${index + 1 === seat ? " active" : ""}`);
      pawn.style.display = at[index] === null ? "none" : "";
      if (at[index] !== null) pawn.style.transform = this.pawnPlace(at, index);
    });
    this.follow(this.squares[at[seat - 1]]);
  }

  // Draws the squares of a turn that was not played, and a ring where it would have ended.
  showBetter(squares) {
    const points = (squares ?? []).map((square) => this.centre(square));
    this.better.replaceChildren(...(points.length ? [
      svg("title", {}, "the better turn"),
      svg("polyline", { points: points.join(" ") }),
      svg("circle", { ...place(points.at(-1)), r: 24 }),
    ] : []));
  }

  follow(square) {
    if (!square) return;
    const [box, frame] = [square, this.frame].map((node) => node.getBoundingClientRect());
    this.frame.scrollBy(box.x - frame.x + (box.width - frame.width) / 2, box.y - frame.y + (box.height - frame.height) / 2);
  }

  // A pawn steps aside, and shrinks, for other pawns and for whatever lies on its square.
  pawnPlace(at, index) {
    const { cards, mummies, gate } = this.board;
    const square = at[index];
    const shared = at.filter((other) => other === square).length > 1;
    const covers = square === gate || mummies.includes(square) || cards.some(([card]) => card === square);
    const [x, y] = this.centre(square);
    const [right, down] = shared ? [[-1, 1], [1, 1], [-1, -1], [1, -1]][index] : covers ? [-1, 1] : [0, 0];
    return `translate(${x + 13 * right}px, ${y + 13 * down}px) scale(${shared || covers ? 0.8 : 1.1})`;
  }
}
