"""A person's game, and what surrounds it. Nothing here draws or reads keys: `ui/` has the two faces.

- The game: `live_game` drives the referee's table, and `scenes` says what each person may see of it.
- The talk: `dialogue` asks and obeys, with `menus`, `typed`, `commands` and `plans`.
- Help: `coach` (hints, reasons, odds and the tutor), `guide` and `outlook`. `attempts` has drills.
- Between games: `lobby`, `review`, `replay`, `progress` and `puzzles`. They lead to requests of `new_games`.
"""
