"""`sphinx play`: a game between people and bots.

- The game: `live_game` drives the referee's table, and `scenes` says what each person may see of it.
- The talk: `dialogue` asks and obeys, with `menus`, `typed`, `plans`, `obvious`, `coach` and `guide`.
- Its two faces: `plain` in lines; `game_screen`, with `picker`, and `menu_screens` on the full screen.
- Between games: `session` goes from one to the next, by `review`, `lobby`, `history` and `new_games`.
"""
