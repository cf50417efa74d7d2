//! A Sphinx bot. To make it stronger, improve `score`.
//!
//! It looks under the guards, fetches their cards and walks to the gate. Debug with `eprintln!`.

use std::collections::HashMap;
use std::io;

const SLOTS: [&str; 6] = ["g1", "g2", "g3", "e1", "e2", "e3"];

#[derive(Default)]
struct Board {
    gate: i32,
    mummies: Vec<i32>,
    last_card: HashMap<String, i32>, // each colour's card nearest the gate
    doors: HashMap<i32, i32>,
}

#[derive(Default)]
struct View {
    square: i32,
    to: i32,
    hand: Vec<String>,
    known: Vec<String>, // the colour under each of SLOTS, or "?"
}

/// How good is this action? The legal action with the highest score is played.
fn score(action: &str, board: &Board, view: &View) -> i32 {
    let (square, guards) = (view.square, &view.known[..3]);
    match action.split(':').collect::<Vec<_>>()[..] {
        ["move", steps] => {
            let (target, end) = (goal(board, view), square + number(steps));
            let reaches = (square < target && target <= end) || (end <= target && target < square);
            100 * i32::from(reaches) - (target - board.doors.get(&end).unwrap_or(&end)).abs()
        }
        ["enter", _] if goal(board, view) == board.gate => 1000,
        ["enter", _] => -2000,
        ["take", colour] if square == board.last_card[colour] && view.to >= square => 1,
        ["take", _] => -1, // it would go back to the supply on the way to the gate
        ["steal", colour] => 1 + i32::from(guards.iter().any(|guard| guard == colour)),
        ["peek", slot] => match SLOTS.iter().position(|&name| name == slot) {
            Some(index) if view.known[index] == "?" => 1 + i32::from(index < 3),
            _ => -1,
        },
        ["guess", ref laid @ ..] => laid.iter().zip(guards).filter(|(a, b)| a == b).count() as i32,
        ["swap", _, _] | ["pass"] => -1000, // last of all, and any swap will do
        _ => 0,
    }
}

/// The square to head for: a mummy hand, then each missing card, then the gate.
fn goal(board: &Board, view: &View) -> i32 {
    let guards = &view.known[..3];
    match board.mummies.iter().min_by_key(|&square| (square - view.square).abs()) {
        Some(&mummy) if guards.iter().any(|colour| colour == "?") => mummy,
        _ => guards
            .iter()
            .filter(|colour| !view.hand.contains(colour))
            .filter_map(|colour| board.last_card.get(colour))
            .fold(board.gate, |first, &square| first.min(square)),
    }
}

fn number(word: &str) -> i32 {
    word.parse().expect("a number")
}

fn pairs(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(',').filter_map(|item| item.split_once(':'))
}

fn read_board(keys: &HashMap<&str, &str>) -> Board {
    let doors = pairs(keys["doors"]).map(|(one, other)| (number(one), number(other)));
    Board {
        gate: number(keys["gate"]),
        mummies: keys["mummies"].split(',').flat_map(str::parse).collect(),
        // Cards are listed from the start inward, so the last of a colour is the one that stays.
        last_card: pairs(keys["cards"]).map(|(square, colour)| (colour.into(), number(square))).collect(),
        doors: doors.flat_map(|(one, other)| [(one, other), (other, one)]).collect(),
    }
}

fn read_view(keys: &HashMap<&str, &str>) -> View {
    let mine = |key| keys[key].split(',').nth(number(keys["seat"]) as usize - 1).expect("my seat");
    let square = number(mine("at"));
    View {
        square,
        to: keys["to"].parse().unwrap_or(square),
        hand: mine("hands").split('+').filter(|&card| card != "-").map(String::from).collect(),
        known: keys["known"].split(',').map(String::from).collect(),
    }
}

fn main() {
    let (mut board, mut view) = (Board::default(), View::default());
    for line in io::stdin().lines().map_while(Result::ok) {
        let (command, rest) = line.split_once(' ').unwrap_or((&line, ""));
        let words: Vec<&str> = rest.split(' ').collect();
        let keys = words.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
        match command {
            "sphinx" => println!("sphinxok"), // Rust flushes stdout at every newline
            "isready" => println!("readyok"),
            "board" => board = read_board(&keys),
            "view" => view = read_view(&keys),
            "go" => {
                let legal = words.iter().skip_while(|&&word| word != "legal").skip(1);
                let best = legal.min_by_key(|action| -score(action, &board, &view));
                println!("bestmove {}", best.expect("a legal action"));
            }
            "quit" => break,
            _ => {}
        }
    }
}
