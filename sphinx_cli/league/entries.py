"""The league's copy of each version: its digests, its check, and the bot that a run starts from it."""

import re
from collections.abc import Callable, Iterable, Iterator
from hashlib import file_digest, sha256
from pathlib import Path
from typing import NamedTuple

import orjson
from attrs import evolve

from sphinx_cli.check.conversation import Failure
from sphinx_cli.check.report import check_bot
from sphinx_cli.disk import replace_file
from sphinx_cli.entrants.contents import Contents
from sphinx_cli.entrants.copies import copies_in_use, keep_only, listing_of, with_copy
from sphinx_cli.entrants.resolve import BotRequest, BrokenBot, resolve_field
from sphinx_cli.entrants.store import Store, folder_key, remove
from sphinx_cli.entrants.watch import changed_in_folder, is_code, path_of
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import BOT_FILE, read_bot_file
from sphinx_cli.league.editing import require_room
from sphinx_cli.local_paths import LocalPaths
from sphinx_cli.records.league_entrants import FailedStep, Member, Version
from sphinx_cli.records.league_folder import ENTRIES_FOLDER, LEAGUE_FILE, RUNS_FOLDER, SECRET_FILE, League
from sphinx_cli.records.run import Entrant
from sphinx_cli.text import is_utf8, printable, printable_lines, shorten

COPIES_FOLDER = "copies"  # the league's own store, in which its entries are built and played

_HIDDEN_MODULES = re.compile(r"(sphinx_cli[./]|cannot import name ')(opponents|analysis|envs|players)\b")


class BuildLimits(NamedTuple):
    """Limits for one build, in place of the league's."""

    seconds: int
    memory_mb: int
    disk_mb: int


def with_digests(version: Version, folder: Path | None) -> Version:
    """Return the version with digests of the files in `folder`. Times and run bits do not count."""
    if folder is None:
        return evolve(version, digest=_digest(version.builtin))
    files = {}
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb") as file:
            files[ascii(path.relative_to(folder).as_posix())] = file_digest(file, "sha256").hexdigest()
    bot = read_bot_file(folder / BOT_FILE)
    code = {name: digest for name, digest in files.items() if name != ascii(BOT_FILE)}
    return evolve(
        version,
        digest=_digest(files),
        code_digest=_digest([code, bot.build, bot.run, bot.options, bot.env]),
    )


def bot_of(league: League, member: Member, version: Version) -> Entrant:
    """Return the bot that plays a working version. Raise BrokenBot if it is no longer what was checked."""
    advice = "`sphinx league add` restores it from the submission, or enters a new version."
    try:
        files = dict(orjson.loads(league.digests_path(member, version.number).read_bytes()))
        bot, confined = _resolved(league, member, version), league.record.settings.sandbox
        changed = changed_in_folder(evolve(bot, files=files), confined) if bot.copy else []
    except (OSError, ValueError, TypeError, InputError):
        require_room(league)
        raise BrokenBot(member.name, f"The league's copy of it is missing or damaged. {advice}") from None
    # Before it had a store, a league played an unconfined bot in its folder, where it could write notes.
    if changed := [name for name in changed if confined or name == BOT_FILE or is_code(path_of(bot, name))]:
        raise BrokenBot(
            member.name, f"{printable(changed[0])} has changed in the league's copy of it. {advice}"
        )
    return bot


def forget_copy(league: League, member: Member, version: Version) -> None:
    """Delete a version's copy and build, unless a bot plays from it. Call this while its folder exists."""
    store, folder = Store(league.path / COPIES_FOLDER), league.version_path(member, version.number)
    try:
        readable = (*version.readable, *league.record.readable)
        digest = store.digest_now(Contents(folder, league.record.settings.sandbox, readable))
    except InputError:
        return  # no copy could be taken of it either
    with store.writing():
        remove(store.root / "known" / f"{folder_key(folder)}.json")
        if digest not in copies_in_use(store):
            remove(store.root / "copies" / f"{digest}.json")
        keep_only(store, {path.stem for path in store.root.glob("copies/*.json")})


def _resolved(league: League, member: Member, version: Version) -> Entrant:
    folder = league.version_path(member, version.number).absolute()
    request = BotRequest(
        what=version.builtin or str(folder),
        base=folder.parent,
        name=member.name,
        options=version.options,
        env=version.env,
        readable=() if version.builtin else (*version.readable, *league.record.readable),
    )
    bots, broken = resolve_field([request])
    if broken:
        raise broken[0]
    bot = evolve(bots[0], name=member.name)
    return with_copy(bot, league.record.settings.sandbox, league.path / COPIES_FOLDER)


def checked(
    league: League,
    member: Member,
    version: Version,
    on_output: Callable[[str], None] | None = None,
    build_limits: BuildLimits | None = None,
) -> Version:
    """Build and check a version under the league's limits, and keep the output. Return it with the result.

    `on_output` is given the lines of the build and the check as they come, fit to show to the entrant.
    """
    scrub, settings = scrubber_for(league, member, version), league.record.settings
    if build_limits:
        seconds, memory, disk = build_limits
        settings = evolve(
            settings, build_timeout_ms=seconds * 1000, build_memory_mb=memory, build_disk_mb=disk
        )

    def show(lines: str) -> None:
        if on_output:
            on_output(f"{scrub(lines)}\n")

    def failed(step: FailedStep, problem: str) -> Version:
        require_room(league)
        return evolve(version, failed_step=step, problem=scrub(problem))

    try:
        bot = _resolved(league, member, version)
        report = check_bot(bot, settings, hidden=private_paths(league), on_output=show)
        listing = listing_of(bot.copy) if bot.copy else {}
        files = {name: item.value[:16] for name, item in listing.items() if item.is_file and is_utf8(name)}
        files |= bot.files
    except BrokenBot as broken:
        return failed("check", broken.why)
    for step, text in (("build", report.build_output), ("check", "" if report.broken else report.text())):
        path = league.output_path(member, version.number, step)
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, scrub(text).encode())
    replace_file(league.digests_path(member, version.number), orjson.dumps(files))
    if report.broken:
        return failed("build" if bot.build else "check", report.broken)
    # Other faults cost a bot some games at worst, which is the entrant's own risk.
    needed = f"{settings.players} seats"
    for verdict in report.failed:
        if verdict.failure and (verdict.vital or verdict.name == needed):
            lines = _failure_lines(verdict.name, verdict.failure, settings.fair_play)
            return failed("check", "\n".join(lines))
    faults = ", ".join(f"'{verdict.name}'" for verdict in report.failed)
    warnings = [f"It plays, but may forfeit: `sphinx check` finds faults in {faults}."] if faults else []
    return evolve(version, warnings=(*version.warnings, *warnings))


def _failure_lines(item: str, failure: Failure, fair_play: bool) -> Iterator[str]:
    """Yield the gist of a failed check. The whole of it is kept for the feedback."""
    yield f"It fails the check '{item}'. {failure.message}"
    if fair_play and _HIDDEN_MODULES.search(failure.stderr):
        yield "In this league, an entry may not use the built-in opponents, `analysis` or `envs`."
    elif last_line := "".join(failure.stderr.strip().splitlines()[-1:]):
        yield f"Its last line on stderr: {shorten(last_line, 300)}"
    else:
        yield from filter(None, [failure.hint, failure.fix])


def private_paths(league: League) -> tuple[str, ...]:
    """Return what a confined bot must not see, even if it lies inside a folder that the sandbox shows."""
    root = league.path.absolute()
    # Its parts stay hidden even if the organiser makes the league's own folder readable.
    parts = (SECRET_FILE, LEAGUE_FILE, RUNS_FOLDER, ENTRIES_FOLDER, COPIES_FOLDER, "arena")
    return (*league.record.hidden, str(root), *(str(root / part) for part in parts))


def scrubber_for(league: League, member: Member, *versions: Version) -> Callable[[str], str]:
    """Return the function that makes text about these versions fit to send to their entrant.

    It takes out local paths and escape codes. Paths in the entrant's own folders become relative.
    """
    own = _spellings(league.version_path(member, version.number) for version in versions)
    paths = LocalPaths(_spellings([league.path, *map(Path, league.record.hidden), Path.home()]))

    def scrub(text: str) -> str:
        for path in sorted(own, key=len, reverse=True):
            text = text.replace(f"{path}/", "").replace(f"{path}\\", "").replace(path, ".")
        return paths.replace(printable_lines(text), _stand_in)

    return scrub


def _stand_in(path: str, start: str) -> str:
    """Keep a file's name, which says what is meant. A program such as /usr/bin/cc needs no more."""
    if path.startswith("."):
        return path
    name = re.split(r"[/\\]", path.removeprefix(start))[-1]
    return name if path.endswith(f"/bin/{name}") else f".../{name}"


def _spellings(paths: Iterable[Path]) -> set[str]:
    return {str(spelling) for path in paths for spelling in (path.absolute(), path.resolve())}


def _digest(value: object) -> str:
    return sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()[:32]
