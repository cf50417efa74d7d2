"""The pages of a report in headless Chromium, opened from disk and from a web server."""

import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect, sync_playwright

from logged_runs import Player, Quitter, log_run
from sphinx_cli.files.board_file import Layout
from sphinx_cli.game.board import spiral
from sphinx_cli.game.pieces import COLOURS
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.records.replay import replay
from support import logged_games, sphinx
from tools_needed import require_tool

MARKUP = "</script><img src=x onerror=alert(1)>"
SMALL = Layout(
    size=4, special_die=[1, "snakes"], mummies=[7], cards={c: [n] for n, c in enumerate(COLOURS, 1)}
)
OFFLINE = [
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = require_tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", *OFFLINE])


@pytest.fixture(scope="module")
def run(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    seats = {
        "ann": Player(info=["depth 2 win 0.634", f"string {MARKUP}"]),
        "bob": Player(),
        MARKUP: Quitter("illegal", MARKUP, MARKUP),
    }
    log_run(folder / "run", seats, games=20, entrants={MARKUP: {"id_name": MARKUP}})
    log_run(folder / "small", dict.fromkeys(["ann", "bob", "cy", "di"], Player()), players=4, layout=SMALL)
    sphinx("report", "run", "small", "--replays", "0", "--game", "1,2,21,2:1", cwd=folder)
    return folder / "run"


@pytest.fixture
def visit(browser, run):
    """Opens a page of the report. Afterwards: no script failed, and nothing else was loaded or run."""
    page, problems, site = browser.new_page(), [], (run / "report").as_uri()
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", lambda request: request.url.startswith(site) or problems.append(request.url))

    def go(address):
        page.goto(f"{site}/{address}")
        return page

    yield go
    page.close()
    assert not problems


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
    expect(page.locator(".incidents code").first).to_have_text(MARKUP)
    assert page.locator("img").count() == 0
    page.get_by_role("link", name="Replay", exact=True).click()
    expect(page.locator("#replay")).to_be_visible()
    page.keyboard.press("End")
    expect(page.locator("#sentence")).to_contain_text(f"{MARKUP} chose an illegal action")
    expect(page.locator("#details")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_games_are_filtered_and_paged(visit, run):
    page = visit("games.html")
    count = page.locator("#count")
    expect(page.locator("#included")).to_contain_text("4 of 64 games")
    page.click("#later")
    expect(count).to_have_text("51 to 64 of 64")
    for field, label in {"bot": "bob", "rival": "ann", "result": "lost", "seat": "2"}.items():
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
    expect(page.locator("#details code")).to_have_text(["depth 2 win 0.634", f"string {MARKUP}"])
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
    when = page.locator("#when")
    expect(when).to_contain_text("step 0 of")
    moves = [("ArrowLeft", 0), ("ArrowRight", 1), ("Shift+ArrowRight", rolls[1]), ("Home", 0), ("End", last)]
    for key, step in moves:
        page.keyboard.press(key)
        expect(when).to_contain_text(f"step {step} of {last}")
    page.select_option("#speed", label="fast")
    page.click("#back", click_count=3)
    expect(when).to_contain_text(f"step {last - 3} of")
    page.keyboard.press("Space")
    expect(when).to_contain_text(f"step {last} of")
    expect(page.locator("#play")).to_have_text("Play")
    expect(page.locator("#sentence")).to_contain_text("won.")
    expect(visit("replay.html#game=3").locator("#missing")).to_contain_text("--game 1:3")
    expect(page.locator("#missing")).to_be_visible()


def test_no_page_is_wider_than_a_phone(visit, run):
    bot = next((run / "report/bots").glob("script*")).name
    for address in ("index.html", "games.html", f"bots/{bot}", "replay.html#run=2&game=1&step=9"):
        page = visit(address)
        page.set_viewport_size({"width": 340, "height": 640})
        expect(page.locator(".card:visible").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 340, address


def test_the_pages_work_from_a_folder_of_a_web_host(browser, run):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=run)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        with browser.new_page() as page:
            page.goto(f"http://127.0.0.1:{server.server_port}/report/")
            page.get_by_role("link", name="Replays", exact=True).click()
            page.locator("a.replay").first.click()
            expect(page.locator(".pawn")).to_have_count(2)
        server.shutdown()
