"""A person's game, the lobby, the review and the replay on the full screen, with Textual."""

import os

# In the kitty keyboard protocol, Textual takes Ctrl-C on a Cyrillic layout for another key, and a lone Shift
# for a key press. No screen needs that protocol. Textual reads this variable when it is first imported.
os.environ["TEXTUAL_DISABLE_KITTY_KEY"] = "1"
