"""Reads the CPU quota that Linux's control groups set, as `docker run --cpus` and systemd do."""

from collections.abc import Iterator
from pathlib import Path


def cores_in_quota(proc: Path = Path("/proc/self")) -> int | None:
    """Return the whole cores in this process's tightest quota (at least 1), or None if it has none.

    A part of a core is left out, because a process that passes its quota is paused on a bot's clock.
    """
    try:
        quotas = [quota for folder in _group_folders(proc) if (quota := _quota_of(folder))]
    except (OSError, ValueError):  # no control groups
        return None
    return max(1, int(min(quotas))) if quotas else None


def _group_folders(proc: Path) -> Iterator[Path]:
    """Yield the folder of this process's CPU group, and those of the visible groups above it."""
    groups: dict[str, Path] = {}  # by controller; version 2 has only the controller ""
    for line in (proc / "cgroup").read_text(encoding="utf-8").splitlines():
        _id, controllers, path = line.split(":", 2)
        groups |= dict.fromkeys(controllers.split(","), Path(path))
    for line in (proc / "mountinfo").read_text(encoding="utf-8", errors="replace").splitlines():
        _id, _parent, _device, root, mount_point, *_more, kind, _source, options = line.split(" ")
        if kind == "cgroup2" or (kind == "cgroup" and "cpu" in options.split(",")):
            group = groups.get("" if kind == "cgroup2" else "cpu", Path(root))
            inside = group.relative_to(root) if group.is_relative_to(root) else Path()
            yield from (mount_point / part for part in (inside, *inside.parents))


def _quota_of(folder: Path) -> float | None:
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):  # versions 2 and 1
        if (folder / names[0]).exists():
            quota, period = (word for name in names for word in (folder / name).read_bytes().split())
            return None if quota in (b"max", b"-1") else int(quota) / int(period)
    return None
