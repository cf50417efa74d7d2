"""How master plays: its level, its effort and its style."""

from ctypes import Structure, c_float, c_int, c_int32
from typing import Final

from sphinx_cli.opponents.library import opponents_function
from sphinx_cli.opponents.master.levels import LEVELS

EFFORTS: Final = range(11)
INFER_NOTHING, INFER_FROM_RACERS, INFER_FROM_NETWORKS, INFER_FROM_READERS, INFER_FROM_ALL = range(5)


class Settings(Structure):
    """`master_settings`; c/master.h explains the fields."""

    _fields_ = (
        ("races", c_int32),
        ("inference", c_int32),
        ("samples", c_int32),
        ("limit", c_int32),
        ("margin", c_float),
        ("haste", c_float),
        ("secrecy", c_float),
        ("misjudging", c_float),
        ("forgetting", c_float),
        ("short_sight", c_float),
    )

    def changed(self, **fields: float) -> "Settings":
        """Return a copy with other values in some fields."""
        copy = Settings.from_buffer_copy(self)
        for name, value in fields.items():
            setattr(copy, name, value)
        return copy


_level = opponents_function("master_level", Settings, c_int)
_racer = opponents_function("master_racer", Settings)


def settings_of(level: int = LEVELS[-1], effort: int = 0, style: str = "master") -> Settings:
    """Return the settings for the bot's options. The racer is fixed, and effort only helps the top level."""
    if level not in LEVELS:
        raise ValueError(f"the level must be from {LEVELS[0]} to {LEVELS[-1]}, not {level!r}")
    if effort not in EFFORTS:
        raise ValueError(f"the effort must be from {EFFORTS[0]} to {EFFORTS[-1]}, not {effort!r}")
    settings: Settings = _racer() if style == "racer" else _level(level)
    settings.samples = round(settings.samples * 2 ** (effort / 2))
    return settings
