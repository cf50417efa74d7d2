"""Whether this machine can play a run."""

from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.process.children import DESCRIPTORS_PER_CHILD
from sphinx_cli.process.sandbox import open_sandbox
from sphinx_cli.records.run import Settings
from sphinx_cli.tournament.executors.seat_pool import most_live_bots

_OWN_FILES = 32


def check_machine(settings: Settings, workers: int) -> list[str]:
    """Raise InputError if this machine cannot play the run, and otherwise return any warnings."""
    # A worker shares the runner's stderr, so it takes one pipe less than a bot.
    needed = _OWN_FILES + max(
        (DESCRIPTORS_PER_CHILD - 1) * workers, DESCRIPTORS_PER_CHILD * most_live_bots(settings)
    )
    if (allowed := system.allow_open_files(needed)) < needed:
        raise InputError(
            f"This run needs {needed} open files, and the limit is {allowed}. "
            f"Raise it with `ulimit -n {needed}`, or use a smaller -j."
        )
    return list(open_sandbox().warnings) if settings.sandbox else []
