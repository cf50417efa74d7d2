"""One game between seats, and the dialogue with the bots that sit in them."""
