"""The checks of `sphinx check` as a function, with their results as data."""

from collections.abc import Sequence
from pathlib import Path

from attrs import frozen

from sphinx_cli.check.checklist import Checker, Verdict
from sphinx_cli.check.evidence import describe
from sphinx_cli.entrants.bot_folder import read_stamp
from sphinx_cli.entrants.resolve import BrokenBot
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.launcher import Launcher
from sphinx_cli.text import printable_lines


@frozen(kw_only=True)
class CheckReport:
    """How one bot did."""

    build_output: str  # what its last build printed, whether that failed or not
    broken: str | None = None  # why it could not be built or found; there are then no verdicts
    verdicts: tuple[Verdict, ...] = ()

    @property
    def failed(self) -> list[Verdict]:
        """The verdicts of the items that failed."""
        return [verdict for verdict in self.verdicts if verdict.failure]

    @property
    def passed(self) -> bool:
        """Whether it was built and passed every item."""
        return self.broken is None and not self.failed

    @property
    def can_play(self) -> bool:
        """Whether it was built and passed the items without which no game is possible."""
        return self.broken is None and not any(verdict.vital for verdict in self.failed)

    def text(self) -> str:
        """Return the checklist with its evidence, as `sphinx check` prints it."""
        return self.broken or "\n".join(map(describe, self.verdicts))


def check_bot(
    entrant: Entrant, settings: Settings, field: Sequence[Entrant] = (), hidden: Sequence[str] = ()
) -> CheckReport:
    """Build a bot and try every item, under the sandbox, memory limit and timeouts of `settings`.

    A confined bot sees neither the other bots in `field` nor the paths in `hidden`.
    """
    broken, verdicts = None, tuple[Verdict, ...]()
    with Launcher(settings, [entrant, *field], hidden) as launcher:
        try:
            launcher.build(entrant)
        except BrokenBot as error:
            broken = error.why
        else:
            verdicts = tuple(Checker(launcher, entrant).verdicts())
    log = read_stamp(Path(entrant.folder or "")).log if entrant.build else ""
    return CheckReport(build_output=printable_lines(log), broken=broken, verdicts=verdicts)
