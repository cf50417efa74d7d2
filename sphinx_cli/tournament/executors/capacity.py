"""Whether this machine can play a run."""

from sphinx_cli.errors import InputError
from sphinx_cli.process import system
from sphinx_cli.process.sandbox.bubblewrap import working_bubblewrap
from sphinx_cli.records.run import Settings
from sphinx_cli.tournament.executors.seat_pool import most_live_bots

_OWN_FILES = 32


def check_machine(settings: Settings, workers: int) -> None:
    needed = _OWN_FILES + max(2 * workers, 3 * most_live_bots(settings))
    if (allowed := system.allow_open_files(needed)) < needed:
        raise InputError(
            f"This run needs {needed} open files, and the limit is {allowed}. "
            f"Raise it with `ulimit -n {needed}`, or use a smaller -j."
        )
    if settings.sandbox:
        working_bubblewrap()
