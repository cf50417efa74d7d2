"""The full screens, on Textual, and what they are drawn with."""
