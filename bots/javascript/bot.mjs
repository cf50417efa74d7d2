// A Sphinx bot. To make it stronger, improve `score`.
//
// It looks under the guards, fetches their cards and walks to the gate. Debug with console.error.

import { createInterface } from "node:readline";

const SLOTS = ["g1", "g2", "g3", "e1", "e2", "e3"];

/** How good is this action? The legal action with the highest score is played. */
function score(action, board, view) {
  const [kind, ...parts] = action.split(":");
  switch (kind) {
    case "move": {
      const target = goal(board, view);
      const end = view.square + Number(parts[0]);
      const reaches = (view.square < target && target <= end) || (end <= target && target < view.square);
      return (reaches ? 100 : 0) - Math.abs(target - (board.doors.get(end) ?? end));
    }
    case "enter":
      return goal(board, view) === board.gate ? 1000 : -2000;
    case "take": // any other card would go back to the supply on the way to the gate
      return view.square === board.lastCard.get(parts[0]) && view.to >= view.square ? 1 : -1;
    case "steal":
      return view.guards.includes(parts[0]) ? 2 : 1;
    case "peek":
      if (view.known[SLOTS.indexOf(parts[0])] !== "?") return -1;
      return parts[0].startsWith("g") ? 2 : 1;
    case "guess":
      return parts.filter((colour, guard) => colour === view.guards[guard]).length;
    case "swap": // last of all, and any swap will do
    case "pass":
      return -1000;
    default:
      return 0;
  }
}

/** The square to head for: a mummy hand, then each missing card, then the gate. */
function goal(board, view) {
  if (view.guards.includes("?") && board.mummies.length > 0) {
    return best(board.mummies, (square) => -Math.abs(square - view.square));
  }
  const missing = view.guards.filter((colour) => colour !== "?" && !view.hand.includes(colour));
  return Math.min(board.gate, ...missing.map((colour) => board.lastCard.get(colour)));
}

const best = (list, value) => list.reduce((kept, item) => (value(item) > value(kept) ? item : kept));
const items = (value, separator = ",") => (value === "-" ? [] : value.split(separator));
const pairs = (value) => items(value).map((item) => item.split(":"));

function readBoard(keys) {
  const doors = pairs(keys.doors).map((door) => door.map(Number));
  return {
    gate: Number(keys.gate),
    mummies: items(keys.mummies).map(Number),
    // Cards are listed from the start inward, so this keeps each colour's card nearest the gate.
    lastCard: new Map(pairs(keys.cards).map(([square, colour]) => [colour, Number(square)])),
    doors: new Map([...doors, ...doors.map(([one, other]) => [other, one])]),
  };
}

function readView(keys) {
  const square = Number(keys.at.split(",")[keys.seat - 1]);
  const known = items(keys.known); // the colour under each of SLOTS, or "?"
  const hand = items(keys.hands.split(",")[keys.seat - 1], "+");
  return { square, hand, to: keys.to === "-" ? square : Number(keys.to), known, guards: known.slice(0, 3) };
}

let board, view;
for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...words] = line.split(" ");
  const keys = {};
  for (let i = 0; i < words.length; i += 2) keys[words[i]] = words[i + 1];
  if (command === "sphinx") console.log("sphinxok");
  else if (command === "isready") console.log("readyok");
  else if (command === "board") board = readBoard(keys);
  else if (command === "view") view = readView(keys);
  else if (command === "go") {
    const legal = words.slice(words.indexOf("legal") + 1);
    console.log("bestmove", best(legal, (action) => score(action, board, view)));
  } else if (command === "quit") process.exit();
}
