"""The pages of a report in headless Chromium, opened from disk and from a web server."""

import json
import re
from pathlib import Path

import pytest

from browsers import PATIENCE_MS, chromium, visitor
from in_process import invoke
from logged_runs import MARKUP, Absentee, Player, Quitter, log_run, write_results
from made_up_leagues import league_contest, member, stage_of
from sphinx_cli.analysis.cache import game_analysis
from sphinx_cli.analysis.questions import find_question
from sphinx_cli.game.board import spiral
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay
from sphinx_cli.report.site import ReportOptions, write_report
from sphinx_cli.stats.contest import open_contest
from support import ROOT, logged_games, sphinx

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.heavy

LONG_NAMES = ["student-bot-v1", "student-bot-v2", "AVeryLongNameWithNoPlaceToBreakIt" * 2]


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, run):
    """Opens a page of the report. Afterwards: no script failed, and nothing else was loaded or run."""
    page, problems = browser.new_page(), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))

    def go(address, site=run / "report"):
        page.goto(f"{site.resolve().as_uri()}/{address}")
        return page

    yield go
    page.close()
    assert not problems


def write(*runs, **options):
    """Writes the report of these runs into `site`."""
    write_report(open_contest(*[Path(run) for run in runs]), Path("site"), ReportOptions(**options))
    return Path("site")


def steps_of(run, game):
    folder = RunFolder(run)
    return list(replay(folder.run, folder.game(game)))


def shown(page):
    """The colours of the sphinxes, and the (row, column) of each pawn, as the board draws them."""
    return page.evaluate("""() => [
        [...document.querySelectorAll('.sphinx')].map(sphinx => sphinx.classList[3]),
        [...document.querySelectorAll('.pawn')].map(pawn => {
            const place = new DOMMatrix(pawn.style.transform);
            return [Math.floor(place.f / CELL), Math.floor(place.e / CELL)];
        })]""")


def test_the_plot_and_the_table_show_the_standings(visit, run):
    bots = json.loads(sphinx("standings", run, run.parent / "small", "--json").stdout)["standings"]
    page = visit("index.html")
    assert page.locator("#standings tbody th a").all_text_contents() == [bot["name"] for bot in bots]
    expect(page.locator(".verdict")).to_contain_text(f"{bots[0]['name']} won")
    unsure = [bot["lead_low"] <= 0 for bot in bots[:-1]]
    assert [
        "could be luck" in cell for cell in page.locator("#standings .lead").all_text_contents()
    ] == unsure
    bars = page.locator("#plot .bar").evaluate_all(
        "bars => bars.map(bar => bar.getBBox()).map(b => [b.x, b.width])"
    )
    scale = bars[0][1] / (bots[0]["elo_high"] - bots[0]["elo_low"])
    for (x, width), bot in zip(bars, bots, strict=True):
        assert x - bars[0][0] == pytest.approx(scale * (bot["elo_low"] - bots[0]["elo_low"]), abs=1)
        assert width == pytest.approx(scale * (bot["elo_high"] - bot["elo_low"]), abs=1)


def test_a_bots_words_stay_text_from_the_table_to_its_forfeit(visit):
    page = visit("index.html")
    page.locator("#standings").get_by_text(MARKUP).click()
    expect(page.locator("h1")).to_have_text(MARKUP)
    assert page.locator(".incidents code").all_text_contents()[:2] == ["bestmove", MARKUP]
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Replay", exact=True).first.click()
    expect(page.locator("#replay")).to_be_visible()
    expect(page.locator("#sentence")).to_contain_text(f"{MARKUP} chose an illegal action")
    expect(page.locator("#details > code, #details p:not(.code) code")).to_have_text(["bestmove", MARKUP])
    expect(page.locator("#details")).to_contain_text(f"not {MARKUP}")
    assert page.locator("img").count() == 0


def test_games_are_filtered_and_paged(visit, run):
    page = visit("games.html")
    count = page.locator("#count")
    expect(page.locator("#included")).to_contain_text("5 of 64 games")
    page.click("#later")
    expect(count).to_have_text("51 to 64 of 64")
    for field, label in {"bot": "bob", "opponent": "ann", "result": "lost", "seat": "2"}.items():
        page.select_option(f"[name={field}]", label=label)
    lost = [
        f"{index}:{game['game']}"
        for index, folder in enumerate((run, run.parent / "small"), 1)
        for game in logged_games(folder)
        if game["seats"][1] == "bob" and "ann" in game["seats"] and game["result"]["winner"] not in (2, None)
    ]
    page.reload()
    expect(page.locator("#games td:first-child")).to_have_text(lost)
    expect(visit("games.html#result=forfeit").locator("#count")).to_have_text("1 to 40 of 40")
    expect(visit("games.html#game=2:1&replay=1").locator("#count")).to_have_text("1 to 1 of 1")
    page.click("a.replay")
    expect(page.locator("h1")).to_have_text("Game 2:1: ann v bob v cy v di")


@pytest.mark.parametrize(("number", "folder", "size"), [(1, "run", 9), (2, "small", 4)])
def test_every_step_draws_the_recorded_state(visit, run, number, folder, size):
    page = visit(f"replay.html#run={number}&game=1")
    expect(page.locator(".square")).to_have_count(size**2)
    for step in steps_of(run.parent / folder, 1)[:25]:
        assert shown(page) == [list(step.state.sphinxes), [list(spiral(size)[at]) for at in step.state.at]]
        page.keyboard.press("ArrowRight")


def test_a_seats_view_shows_only_what_it_knows(visit, run):
    steps = steps_of(run, 1)
    index, look = next((i, e) for i, step in enumerate(steps) for e in step.events if e[:2] == ("seen", 1))
    page = visit(f"replay.html#game=1&step={index}&seat=1")
    expect(page.locator("#sentence")).to_contain_text(f"saw {look[3]} under {look[2]}")
    expect(page.locator("#details")).to_contain_text("Thought for 1.50 ms")
    expect(page.locator("#details > code, #details p:not(.code) code")).to_have_text(
        ["depth 2 win 0.634", f"string {MARKUP}"]
    )
    expect(page.locator("#seats")).to_contain_text("63% to win")
    for seat in (1, 2):
        page.keyboard.press(str(seat))
        assert shown(page)[0] == [colour or "unknown" for colour in steps[index].state.known[seat - 1]]
    expect(page.locator("#sentence")).to_contain_text(f"looked under {look[2]}")
    assert not any(word in page.inner_text(".side") for word in ("ann saw", "0.634", "to win"))
    assert page.locator(".seat-card").first.locator(".known .chip:not(.unknown)").count() == 0
    page.get_by_role("button", name="All").click()
    assert shown(page)[0] == list(steps[index].state.sphinxes)


def test_keys_buttons_and_play(visit, run):
    steps = steps_of(run, 2)
    last, rolls = len(steps) - 1, [index for index, step in enumerate(steps) if step.kind == "roll"]
    page = visit("replay.html#game=2")
    when = page.locator("#position")
    expect(page.locator("#when")).to_have_text("Start")
    moves = [("ArrowLeft", 0), ("ArrowRight", 1), ("Shift+ArrowRight", rolls[1]), ("Home", 0), ("End", last)]
    for key, step in moves:
        page.keyboard.press(key)
        expect(when).to_have_value(str(step))
    page.select_option("#speed", label="fast")
    page.click("#back", click_count=3)
    expect(when).to_have_value(str(last - 3))
    page.keyboard.press("Space")
    expect(when).to_have_value(str(last))
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#sentence")).to_contain_text("won.")
    expect(visit("replay.html#game=3").locator("#missing")).to_contain_text("--game 1:3")
    expect(page.locator("#missing")).to_be_visible()


def test_the_keys_work_after_choosing_a_speed(visit):
    page = visit("replay.html#game=2")
    page.select_option("#speed", label="slow")
    page.focus("#speed")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#position")).to_have_value("1")
    expect(page.locator("#speed")).to_have_value("1800")


def test_back_returns_to_the_same_page_of_games(visit):
    page = visit("games.html")
    page.click(".below .later")
    page.locator("a.replay").first.click()
    expect(page.locator("#sentence")).to_contain_text("forfeited")
    page.keyboard.press("Home")
    page.reload()
    expect(page.locator("#when")).to_have_text("Start")
    page.go_back()
    expect(page.locator("#count")).to_have_text("51 to 64 of 64")


def test_an_address_shows_the_same_games_after_the_ranks_have_changed(visit):
    log_run("one", {"ann": Player(), "bob": Quitter(), "cy": Quitter()}, games=2)
    log_run("two", {"abe": Quitter(), "ann": Quitter(), "bob": Player()}, only=range(1, 5))
    page = visit("games.html", write("one"))
    page.select_option("[name=bot]", label="cy")
    page.select_option("[name=opponent]", label="ann")
    address = page.evaluate("location.href")  # `page.url` can lag behind the page
    write("one", "two")
    page.reload()
    assert page.evaluate("location.href") == address
    expect(page.locator("#games td:first-child")).to_have_text(["1:3", "1:4"])
    write("two")
    page.reload()
    expect(page.locator("#count")).to_have_text("No game matches")


def test_a_loss_to_a_third_bot_is_explained_and_can_be_left_out(visit):
    write_results("run", [("abc", winner) for winner in "abcc"])
    page = visit("games.html", write("run", replays=0))
    for field, label in {"bot": "a", "opponent": "b", "result": "lost"}.items():
        page.select_option(f"[name={field}]", label=label)
    expect(page.locator("#third")).to_be_visible()
    expect(page.locator(".winner a")).to_have_text(["b", "c", "c"])
    page.select_option("[name=result]", label="lost to that opponent")
    expect(page.locator(".winner a")).to_have_text(["b"])


def test_a_steps_box_shows_all_its_lines_or_says_how_many_it_has(visit):
    lines = [f"string line {number}" for number in range(25)]
    run = log_run("run", {"ann": Player(info=lines), "bob": Player()}, only=[1])
    step = next(index for index, step in enumerate(steps_of(run, 1)) if step.info)
    page = visit(f"replay.html#game=1&step={step}", write("run"))
    expect(page.locator("#details")).to_contain_text("Its last 20 of 25 lines")
    assert page.locator(".now").evaluate("box => box.scrollHeight <= box.clientHeight")


ON_A_CURVE = """dots => dots.every(dot => [...document.querySelectorAll('.curve line')].some(line => {
    const [x, y] = [dot.cx, dot.cy].map(length => length.baseVal.value);
    const [x1, y1, x2, y2] = [line.x1, line.y1, line.x2, line.y2].map(length => length.baseVal.value);
    return x1 <= x && x <= x2 && Math.abs(y1 + (y2 - y1) * (x - x1) / (x2 - x1) - y) < 0.5;
}))"""
SEAT_COLOURS = """shape => [1, 2].map(seat => {
    const style = getComputedStyle(document.querySelector(`.seat${seat}${shape}`));
    return shape.endsWith('line') ? style.stroke : style.fill;
})"""


def test_an_analysed_replay_has_the_graph_and_the_marks_but_not_in_another_seats_view(visit):
    folder = RunFolder(log_run("run", {"ann": Player(0.3), "bob": Player()}, only=[1], seed="1"))
    page = visit("replay.html#game=1", write("run", analyse=True))
    mistakes = game_analysis(folder, folder.game(1)).mistakes()
    expect(page.locator("#graph .mark")).to_have_count(len(mistakes))
    expect(page.locator("#graph .curve")).to_have_count(2)
    page.keyboard.press("m")
    expect(page.locator("#when")).to_contain_text(f"question {mistakes[0].question}")
    expect(page.locator("#details")).to_contain_text("Better: ")
    expect(page.locator("#board .better circle")).to_be_visible()
    expect(page.locator(".account").first).to_contain_text(re.compile("luck", re.IGNORECASE))
    code = page.inner_text("#details .code code")
    assert code == find_question(steps_of(folder.path, 1), mistakes[0].question).view.code()
    assert page.locator("#graph .mark").evaluate_all(ON_A_CURVE)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate(SEAT_COLOURS, ".curve line") == page.evaluate(SEAT_COLOURS, ".pawn circle")
    page.keyboard.press(str(3 - mistakes[0].seat))
    expect(
        page.locator("#summary, #board .better circle, #details .code").locator("visible=true")
    ).to_have_count(0)
    assert "Better" not in page.inner_text(".side")
    expect(page.locator("#chances")).to_be_hidden()


# Whether the text of every node ends inside its cell and inside the visible part of its card.
IN_VIEW = """nodes => nodes.length > 0 && nodes.every(node => {
    const text = document.createRange();
    text.selectNodeContents(node);
    const right = text.getBoundingClientRect().right;
    return right <= Math.min(...[node.closest('td, th, div'), node.closest('.card')]
        .map(box => box.getBoundingClientRect().right + 1));
})"""


@pytest.mark.parametrize("width", [320, 390])
def test_a_phone_shows_whole_names_the_lead_and_the_winner(visit, width):
    log_run("run", dict.fromkeys(LONG_NAMES[:2], Player()) | {LONG_NAMES[2]: Quitter()}, games=2)
    page = visit("index.html", write("run"))
    page.set_viewport_size({"width": width, "height": 640})
    assert page.locator("#plot a, #standings th a, #standings .lead").evaluate_all(IN_VIEW)
    assert "student-bot-v" in page.inner_text(".verdict")
    page = visit("games.html", Path("site"))
    assert page.locator("#games .seat a, #games .tag").evaluate_all(IN_VIEW)
    assert page.locator("a.replay").first.bounding_box()["height"] >= 44


def test_no_page_is_wider_than_a_phone(visit, run):
    bot = next((run / "report/bots").glob("script*")).name
    for address in ("index.html", "games.html", f"bots/{bot}", "replay.html#run=2&game=1&step=9"):
        page = visit(address)
        page.set_viewport_size({"width": 320, "height": 640})
        expect(page.locator(".card:visible").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320, address


@pytest.mark.parametrize("width", [320, 390])
def test_a_small_phone_shows_the_forfeits_and_the_steps_sentence_without_scrolling(visit, width):
    log_run("run", {LONG_NAMES[0]: Player(0.3), LONG_NAMES[1]: Player(), LONG_NAMES[2]: Quitter()}, games=2)
    page = visit("index.html", write("run", analyse=True))
    page.set_viewport_size({"width": width, "height": 600})
    assert page.locator("#standings tr > :nth-child(5)").first.inner_text() == "Forfeits"
    assert page.locator("#standings tr > :nth-child(5)").evaluate_all(IN_VIEW)
    page = visit("replay.html#game=1&step=3", Path("site"))
    expect(page.locator("#sentence")).to_be_in_viewport(ratio=1)
    expect(page.locator("#forward")).to_be_in_viewport(ratio=1)


# The left edge at which each of some words is drawn, in the text of a node.
DRAWN_AT = """(node, words) => words.map(word => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = document.createRange();
    while (!walker.nextNode().data.includes(word));
    const start = walker.currentNode.data.indexOf(word);
    range.setStart(walker.currentNode, start);
    range.setEnd(walker.currentNode, start + word.length);
    return range.getBoundingClientRect().left;
})"""


def test_a_name_that_runs_from_right_to_left_leaves_its_sentence_in_order(visit):
    arabic, hebrew = "مريم", "דנה 2"
    log_run("run", {"ann": Player(), arabic: Player(1.0), hebrew: Absentee()}, games=2)
    page = visit("index.html", write("run"))
    page.set_viewport_size({"width": 1200, "height": 800})
    elo = re.search(r"(\d+) ±", page.inner_text(".verdict"))[1]
    drawn = page.locator(".verdict").evaluate(DRAWN_AT, ["over", arabic, elo, "±", "Elo"])
    assert drawn == sorted(drawn)
    page = visit("replay.html#game=5", Path("site"))
    expect(page.locator("#sentence")).to_contain_text(hebrew)
    assert page.locator("#sentence bdi").all_text_contents() == [hebrew, arabic]
    drawn = page.locator("h1").evaluate(DRAWN_AT, ["5", arabic, "v", hebrew])
    assert drawn == sorted(drawn)


def test_a_forfeit_without_a_replay_gives_its_reason(visit):
    page = visit("games.html#game=1:22")
    expect(page.locator(".why")).to_have_text(f"Expected bestmove, not {MARKUP} It sent: {MARKUP}")
    assert page.locator("a.replay, img").count() == 0


def test_a_finalists_counts_lead_to_that_many_games(visit):
    week, final = (RunFolder(log_run(n, {"ann": Player(), "bob": Quitter()}, games=2 * int(n))) for n in "12")
    contest = league_contest([stage_of(week), stage_of(final, final=True)], [member("ann"), member("bob")])
    write_report(contest, Path("site"), ReportOptions())
    for games in (2, 4):
        page = visit(f"bots/{next(Path('site/bots').glob('bob-*')).name}", Path("site"))
        page.get_by_role("link", name=f"{games} games").click()
        expect(page.locator("#count")).to_have_text(f"1 to {games} of {games}")


def test_a_game_that_was_played_again_is_found_by_its_old_number(visit):
    invoke("report", ROOT / "tests/samples/league-2/published", "--out", "site")
    page = visit("index.html", Path("site"))
    expect(page.locator("main")).to_contain_text("(3:1 as 4:1): The machine was busy.")
    page = visit("games.html#game=3:1", Path("site"))
    expect(page.locator("#games td:first-child")).to_have_text([re.compile("4:1.*3:1 played again")])


def test_the_pages_work_from_a_folder_of_a_web_host(browser, web_host):
    with visitor(browser, web_host) as (page, _):
        page.goto(f"{web_host}/")
        page.get_by_role("link", name="Replays", exact=True).click()
        page.locator("a.replay").first.click()
        expect(page.locator(".pawn")).to_have_count(2)
