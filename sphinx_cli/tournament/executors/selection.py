"""Chooses where a run is played."""

from collections.abc import Callable

from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.records.run import Settings
from sphinx_cli.text import plural
from sphinx_cli.tournament.executors.base import Executor
from sphinx_cli.tournament.executors.capacity import check_machine
from sphinx_cli.tournament.executors.local import LocalWorkers


def executor_for(
    settings: Settings,
    concurrency: int | None,
    cluster: str | None,
    dialogue: bool,
    warn: Callable[[str], None],
) -> Executor:
    """Return the cluster at that address, or else local workers: `concurrency` of them, or one per core."""
    if cluster is not None:
        if dialogue:
            raise InputError("--dialogue shows games on this machine only. Leave out --cluster.")
        if concurrency:
            warn("-j has no effect with --cluster: each Dask worker plays one game for each of its threads.")
        from sphinx_cli.tournament.executors.cluster.executor import Cluster

        return Cluster(cluster, warn)
    count = 1 if dialogue else concurrency or system.cores()
    for warning in check_machine(settings, count):
        warn(warning)
    if count > system.cores():
        warn(
            f"-j {count} is more than this machine's {plural(system.cores(), 'core')}. "
            "Bots will wait for a core on their own clocks, and may lose on time."
        )
    return LocalWorkers(count, dialogue)
