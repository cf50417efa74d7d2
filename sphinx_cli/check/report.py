"""The checks of `sphinx check` as a function, with their results as data."""

from collections.abc import Callable, Sequence

from attrs import frozen

from sphinx_cli.check.checklist import Checker, Verdict
from sphinx_cli.check.evidence import describe
from sphinx_cli.entrants.programs import BrokenBot
from sphinx_cli.records.run import Entrant, Settings
from sphinx_cli.referee.launcher import Launcher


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
    entrant: Entrant,
    settings: Settings,
    field: Sequence[Entrant] = (),
    hidden: Sequence[str] = (),
    on_output: Callable[[str], None] | None = None,
) -> CheckReport:
    """Build a bot and try every item, under the sandbox, limits and timeouts of `settings`.

    A confined bot sees neither the other bots in `field` nor the paths in `hidden`. `on_output` is given
    whole lines: the build's output as it comes, and then each verdict.
    """
    build_output, verdicts, show = list[str](), [], on_output or (lambda _lines: None)

    def keep(lines: str) -> None:
        build_output.append(lines)
        show(lines)

    with Launcher(settings, [entrant, *field], hidden) as launcher:
        try:
            launcher.build(entrant, keep)
        except BrokenBot as error:
            return CheckReport(build_output="".join(build_output), broken=error.why)
        for verdict in Checker(launcher, entrant).verdicts():
            verdicts.append(verdict)
            show(f"{describe(verdict)}\n")
    return CheckReport(build_output="".join(build_output), verdicts=tuple(verdicts))
