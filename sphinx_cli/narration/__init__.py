"""Games and standings in words, for the terminal and the web pages alike."""
