"""`sphinx tune`: finds good values for a bot's numeric options by playing short matches."""
