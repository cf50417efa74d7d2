"""What the organiser can choose about a server."""

from datetime import datetime
from math import ceil
from pathlib import Path

from attrs import frozen

from sphinx_cli import limits


@frozen(kw_only=True)
class ServeOptions:
    """The flags of `sphinx serve`."""

    path: Path
    host: str = "127.0.0.1"
    port: int = 8000
    base_path: str = ""  # such as `/cs101`
    title: str | None = None
    info: bool = False  # whether the public replays show bots' `info` lines
    real_names: bool = False
    reasons: bool = False  # whether the reasons for disqualification are public
    deadline: datetime | None = None
    upload_bytes: int = 20 * limits.MIB
    versions_per_day: int = 10
    build_seconds: int = 120
    build_memory: int = 2048  # MB
    build_disk: int = 512  # MB
    sandbox: bool | None = None  # if the organiser changes whether the league is confined
    games_per_bot: int | None = None
    concurrency: int | None = None
    cluster: str | None = None


def too_large(size: int, limit: int) -> str:
    """Return the refusal of an upload of this many bytes."""
    mib = ceil(10 * size / limits.MIB) / 10
    return (
        f"The upload has {mib:,} MiB, and the limit is {limit // limits.MIB:,} MiB. "
        "Leave out build products and data that the bot does not need."
    )
