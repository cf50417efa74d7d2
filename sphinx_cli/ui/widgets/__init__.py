"""The board and the other parts that the game and the replay share."""
