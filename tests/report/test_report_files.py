"""What `sphinx report` writes, what it leaves out, and what it leaves alone."""

import json
import re
from hashlib import sha256
from pathlib import Path

import pytest

from in_process import invoke
from logged_runs import Absentee, Player, Quitter, log_run
from made_up_leagues import league_contest, member, stage_of
from sphinx_cli.analysis.cache import game_analysis
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.report import catalogue
from sphinx_cli.report.privacy import Censor
from sphinx_cli.report.site import ReportOptions, write_report
from sphinx_cli.stats.contest import open_contest
from support import ROOT, sphinx

QUITTERS = {"ann": Quitter(), "bob": Quitter()}


def report(*args, expect=0):
    return invoke("report", *args, expect=expect)


def replays(folder="run/report"):
    return {path.stem for path in Path(folder).glob("replays/*-*.js")}


def everything(folder):
    return "".join(path.read_text(encoding="utf-8") for path in Path(folder).rglob("*") if path.is_file())


def text_of(page):
    """The words of the first page that matches, without its markup."""
    return " ".join(re.sub("<[^>]*>", " ", next(Path().glob(page)).read_text(encoding="utf-8")).split())


def assert_links_lead_to_files(folder):
    for page in Path(folder).rglob("*.html"):
        for link in re.findall(r'(?:href|src)="([^"#?]*)', page.read_text(encoding="utf-8")):
            assert link == "data:," or (page.parent / link).is_file(), (page, link)


def test_every_link_leads_to_a_file_of_the_report():
    log_run("run", {"Ann": Player(), "ann": Quitter(), "../..": Absentee(), "名前": Absentee()}, games=2)
    assert sphinx("report", "run").stdout == f"{Path('run/report/index.html')}\n"
    pages = list(Path("run/report").rglob("*.html"))
    assert len({page.name.lower() for page in pages}) == 3 + 4
    assert_links_lead_to_files("run/report")


def test_nothing_private_is_published(tmp_path):
    folder = f"{tmp_path}/Ann's bots (old)/private"
    leak = f"open {folder}/model.bin with hunter2hunter2"
    entrant = {
        "command": (f"{folder}/bot.py", "--private-flag"),
        "folder": folder,
        "env": {"TOKEN": "hunter2hunter2"},
        "options": {"book": "private.bin"},
        "id_author": leak,
    }
    seats = {"ann": Player(info=[f"string {leak}"]), "bob": Quitter("illegal", leak, leak, "private stderr")}
    log_run("run", seats, entrants={"ann": entrant}, seed="private seed")
    report("run")
    published = everything("run/report")
    assert "open [path] with [hidden]" in published
    assert not re.findall(f"private|hunter2|bots \\(old|{re.escape(str(tmp_path))}", published)


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ('File "/srv/bots/ann/bot.py", line 3', 'File "[path]", line 3'),
        ("no /opt/my secret bots/x.bin here", "no [path] here"),
        ("-I/home/ann, PATH=/usr/bin:/opt/x", "-I[path], PATH=[path]:[path]"),
        ("~/book, ../other/x or file:///etc/x", "[path], [path] or [path]"),
        ("C:\\Users\\ann\\bot.exe failed", "[path] failed"),
        ("\x1b[31m/srv/bots/x", "\\x1b[31m[path]"),
        ("3/4 of 1/2/3 and/or </b></i> at 5 n/s", None),
        ("see https://example.org/home/ann", None),
    ],
)
def test_paths_are_told_from_other_slashes(text, published):
    assert Censor(open_contest(*[log_run("run", QUITTERS, only=[])]))(text) == (published or text)


def test_bots_that_are_named_by_their_paths_stay_apart_without_giving_the_paths_away():
    names = ["./bots/a/v1", "./bots/a/v2", "/home/ann/old/bot", "/home/ann/new/bot", "/home/ann/x.py"]
    shown = ["./bots/a/v1", "./bots/a/v2", ".../old/bot", ".../new/bot", ".../x.py"]
    censor = Censor(open_contest(log_run("run", dict.fromkeys(names, Quitter()), only=[])))
    assert list(map(censor, names)) == shown
    assert censor("./bots/a/v1 leads /home/ann/x.py.") == "./bots/a/v1 leads .../x.py."
    assert censor("/home/ann/old/bot/book.bin") == "[path]"


def test_without_info_lines_a_forfeit_keeps_only_an_illegal_answer():
    late = Quitter("timeout", "It sent no `bestmove`, only a line with no newline.", "info string my plan")
    log_run("run", {"ann": late, "bob": Quitter("illegal", "Not legal.", "bestmove fly")})
    report("run", "--no-info")
    assert "bestmove fly" in everything("run/report") and "my plan" not in everything("run/report")


def test_bots_that_share_a_rank_have_distinct_headings():
    log_run("run", {"ann": Player(), "bob": Absentee(), "cy": Absentee()}, games=2)
    report("run")
    assert "Bot 1 ann 2a bob 2b cy 1 ann 100 100 2a bob" in text_of("run/report/index.html")


def test_replays_are_a_sample_with_the_forfeits_and_those_asked_for():
    log_run("run", {"ann": Quitter(), "bob": Quitter(), "cy": Absentee()}, games=40)
    assert "120 games, 8 with a replay" in report("run", "--replays", "8").stderr
    assert {"1-1", "1-2", "1-41"} < replays()
    assert max(int(name[2:]) for name in replays()) > 80
    report("run", "--replays", "0", "--game", "7,9-10", "--game", "1:120")
    assert replays() == {"1-7", "1-9", "1-10", "1-120"}
    report("run", "--replays", "all")
    assert len(replays()) == 120


def test_a_long_list_is_cut_and_says_so(monkeypatch):
    monkeypatch.setattr(catalogue, "LISTED_GAMES", 60)
    log_run("run", QUITTERS, games=100)
    report("run", "--replays", "0", "--game", "99")
    assert "holds 61 of the 100 games" in Path("run/report/games.html").read_text(encoding="utf-8")
    assert replays() == {"1-99"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--game", "5"], "run has no game 5"),
        (["--game", "0"], "names no games"),
        (["--game", "3-1"], "names no games"),
        (["--game", "2:1"], "there is no run 2"),
        (["--replays", "-1"], "neither a number"),
        (["--out", "run/run.json"], "is not a folder"),
        (["--out", "run/run.json/below"], "Cannot write"),
        (["nowhere"], "nowhere does not exist"),
    ],
)
def test_bad_input_is_explained(flags, message):
    log_run("run", QUITTERS)
    assert message in report("run", *flags, expect=2).stderr
    assert not Path("run/report").exists()


def test_a_deal_that_is_still_to_be_played_is_not_shown():
    log_run("run", QUITTERS, duplicate=True, only=[1, 2, 3])
    report("run")
    assert replays() == {"1-1", "1-2"}
    assert "give away a deal" in report("run", "--game", "3", expect=2).stderr


def test_several_runs_and_one_with_no_games():
    log_run("run", QUITTERS, games=2)
    log_run("late", {"cy": Quitter(), "ann": Quitter()}, only=[2])
    log_run("empty", {"di": Quitter(), "ann": Quitter()}, only=[])
    report("run", "late", "empty", "--out", "site", "--title", "Spring <cup>")
    assert replays("site") == {"1-1", "1-2", "2-2"}
    assert "<h1>Spring &lt;cup&gt;</h1>" in Path("site/index.html").read_text(encoding="utf-8")
    report("empty")
    assert "No games have been played yet" in Path("empty/report/index.html").read_text(encoding="utf-8")


def test_writing_again_removes_only_what_a_report_wrote():
    log_run("run", QUITTERS)
    report("run")
    site = Path("run/report")
    own = [site / "CNAME", site / "replays/9-9.js", site / "bots/notes.html"]
    for path in own:
        path.write_text("mine")
    (site / "replays/kept.js").write_bytes((site / "replays/1-1.js").read_bytes())
    # The first version's mark, which every later one must know.
    (site / "replays/1-99.js").write_text("/* Written by sphinx report, which replaces this file. */\n")
    report("run", "--replays", "0")
    assert {path.name for path in site.glob("replays/*")} == {"9-9.js", "kept.js"}
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_somebody_elses_page_is_never_overwritten():
    log_run("run", QUITTERS)
    Path("site").mkdir()
    Path("site/index.html").write_text("mine")
    assert "not part of an earlier report" in report("run", "--out", "site", expect=2).stderr
    assert everything("site") == "mine"


def test_a_game_that_breaks_the_rules_is_named():
    log = log_run("run", QUITTERS) / "games.jsonl"
    records = [json.loads(line) for line in log.read_text().splitlines()]
    records[1]["turns"][0]["plays"] = [["move:+9", 1, None]]
    log.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert "game 2 cannot be replayed" in report("run", expect=1).stderr


def test_an_excluded_bot_leaves_no_trace_and_an_anchor_sets_the_scale():
    log_run("run", {"ann": Player(), "bob": Player(), "cheat": Quitter()}, games=2, gauntlet=("cheat", "ann"))
    report("run")
    report("run", "--exclude", "cheat", "--anchor", "bob=1500")
    assert "cheat" not in everything("run/report")
    assert replays() == {"1-5", "1-6"}
    assert "bob +1500 anchor" in text_of("run/report/index.html")
    assert "excluded or disqualified" in report("run", "--exclude", "cheat", "--game", "1", expect=2).stderr


def test_the_front_page_has_the_runs_notes_and_sets_commands_as_code():
    log_run("run", QUITTERS, notes=("This board is too large for `master` <b>.",))
    report("run")
    assert "too large for <code>master</code> &lt;b&gt;." in everything("run/report")


@pytest.mark.heavy
def test_only_analyses_that_exist_are_shown_unless_asked_for():
    folder = RunFolder(log_run("run", {"ann": Player(0.3), "bob": Player()}, games=2))
    report("run")
    assert "Skill and luck" not in everything("run/report")
    analysis = game_analysis(folder, folder.game(2))
    report("run")
    assert f"ann {analysis.loss(2):.3f} {analysis.luck(2):+.3f}" in text_of("run/report/index.html")
    assert ['"chances"' in Path(f"run/report/replays/1-{n}.js").read_text() for n in (1, 2)] == [False, True]
    report("run", "--analyse", "--luck-adjusted")
    assert "2 games, luck-adjusted" in text_of("run/report/index.html")
    assert "In 2 analysed games" in text_of("run/report/bots/ann-*")


def test_a_leagues_pages_have_the_history_the_final_and_no_secret(monkeypatch):
    talker = Player(info=["string my plan"])
    week = log_run(
        "1", {"ann": talker, "bob": Quitter(message="It knows the-secret."), "cy": Quitter()}, games=2
    )
    final = log_run("3", {"ann": Quitter(), "bob": Player()}, games=2)
    contest = league_contest(
        [stage_of(RunFolder(week)), stage_of(RunFolder(final), {"bob": 2}, final=True)],
        [
            member("ann"),
            member("bob", None, None, "build"),
            member("cy", disqualified="Copied."),
            member("di"),
            member("eve", "build"),
        ],
        numbers=[1, 3],
    )
    monkeypatch.setattr("sphinx_cli.stats.contest.open_contest", lambda _: contest)
    monkeypatch.setattr("sphinx_cli.league.public.public_contest", lambda contest, *_: contest)
    report("league", "--out", "with-info", "--info")
    assert "my plan" in everything("with-info")
    report("league", "--out", "site")
    assert_links_lead_to_files("site")
    assert replays("site") == {"1-1", "1-2", "3-1", "3-2"}
    front = text_of("site/index.html")
    assert all(
        words in front for words in ("bob won the final", "cy : Copied.", "Commitment: ab12", "3 (final)")
    )
    history = text_of("site/bots/bob-*")
    assert re.search(
        "3 broken It could not be built. 2026-03-03 2 current No games. 2026-03-02 1 replaced .* 2 0.0% 2",
        history,
    )
    assert "Rank 1 of 2, by the final Version 2 has no games yet." in history
    assert "Place 1 of 2 in the final, with version 2: 2 won, 0 drawn and 0 lost in 2 games" in history
    assert "Forfeits None. Forfeits in the final resign: 2." in text_of("site/bots/ann-*")
    assert "eve : It could not be built." in front and "does not play" in text_of("site/bots/eve-*")
    assert "The commitment is the SHA-256 hash of that secret" in front
    assert "bob (version 1)" in text_of("site/bots/ann-*")
    assert not re.findall("my plan|the-secret", everything("site"))
    write_report(league_contest([]), Path("site"), ReportOptions())
    assert "No games have been played yet" in text_of("site/index.html")


def test_a_closed_leagues_page_gives_a_check_of_its_secret_that_works():
    report(ROOT / "tests/samples/league-2/published", "--out", "site")
    front = text_of("site/index.html")
    secret, commitment = re.search(r"printf %s (\w+) \| sha256sum.* --commitment (\w+)", front).groups()
    assert sha256(secret.encode()).hexdigest() == commitment
