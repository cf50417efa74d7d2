"""A person's game, and what surrounds it. Nothing here draws or reads keys: `ui/` has the two faces.

- The game: `live_game` drives the referee's table, and `scenes` says what each person may see of it.
- The talk: `dialogue` asks and obeys, with `menus`, `typed`, `commands`, `plans` and `obvious`.
- Help: `coach` (hints, reasons, odds and the tutor), `guide` and `outlook`.
- Between games: `lobby`, `review`, `replay`, `progress` and `drills`. Each leads to a request of `new_games`.
"""
