"""Reads the CPU quota that Linux's control groups set, as `docker run --cpus` and systemd do."""

from pathlib import Path

# By version: the folder under /sys/fs/cgroup, which is also the controller's name, and the quota's files.
_VERSIONS = (("", ["cpu.max"]), ("cpu", ["cpu.cfs_quota_us", "cpu.cfs_period_us"]))


def cores_in_quota(root: Path = Path("/")) -> int | None:
    """Return the whole cores in this process's tightest quota (at least 1), or None if it has none.

    A part of a core is left out, because a process that passes its quota is paused on a bot's clock.
    """
    groups, quotas = _own_groups(root), []
    for controller, names in _VERSIONS:
        group = groups.get(controller, Path())
        # A group's parents limit it too. In a container, the top folder is the container's own group.
        for folder in (root / "sys/fs/cgroup" / controller / path for path in (group, *group.parents)):
            try:
                quota, period = (int(word) for name in names for word in (folder / name).read_bytes().split())
            except (OSError, ValueError):  # no such group, or the quota "max"
                continue
            quotas += [quota // period] if quota > 0 else []
    return max(1, min(quotas)) if quotas else None


def _own_groups(root: Path) -> dict[str, Path]:
    """Return the relative path of this process's group, by controller."""
    try:
        lines = (root / "proc/self/cgroup").read_text(encoding="utf-8", errors="replace").splitlines()
    except OSError:
        return {}
    entries = (line.split(":", 2) for line in lines)
    return {name: Path(path.lstrip("/")) for _id, names, path in entries for name in names.split(",")}
