"""The TOML files that people write: boards, bots and tournaments."""
