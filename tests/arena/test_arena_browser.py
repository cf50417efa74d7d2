"""An entrant's own page, the live table and the projector, in headless Chromium."""

import pytest

from arenas import STARTER, class_league, serving
from browsers import chromium, visitor
from in_process import invoke

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.heavy

PHONE = {"viewport": {"width": 320, "height": 600}, "color_scheme": "dark"}


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


def test_two_entrants_try_each_others_pages(browser, arena):
    site = arena.server.url
    with visitor(browser, site, **PHONE) as (bob, requests), visitor(browser, site) as (ada, _):
        bob.goto(f"{site}me.html#{arena.bob}")
        expect(bob.locator("h1")).to_have_text("Bob Babbage")
        expect(bob.locator("#forfeits")).to_contain_text("crash-bobs")
        expect(bob.locator("#feedback")).to_contain_text("stderr-bobs <img src=x onerror=alert(1)>")
        assert bob.locator("img").count() == 0
        assert bob.evaluate("[location.hash, document.documentElement.scrollWidth]") == ["", 320]
        bob.locator("#forfeits a.replay").first.click()
        expect(bob.locator("#details")).to_contain_text("It exited with status 1")
        assert "info-bobs" in bob.evaluate("JSON.stringify(replay.frames)")
        bobs_replay = bob.evaluate("location.href")
        sent = [request.url.partition("#")[0] + request.headers.get("referer", "") for request in requests]
        assert arena.bob not in "".join(sent)

        ada.goto(f"{site}me.html")
        ada.get_by_label("Open the link").fill(arena.bob[:-1])
        ada.keyboard.press("Enter")
        expect(ada.locator("#trouble")).to_contain_text("not valid")
        ada.goto(f"{site}me.html#{arena.ada}")
        expect(ada.locator("#stderr")).to_contain_text("stderr-adas")
        assert "bobs" not in ada.content() and "Babbage" not in ada.content()
        ada.goto(bobs_replay)
        expect(ada.locator("#sentence")).to_contain_text("crashed")
        frames = ada.evaluate("JSON.stringify(replay.frames)")
        assert "info-adas" in frames and "bobs" not in frames
        ada.get_by_role("link", name="My bot").click()
        ada.get_by_role("button", name="Sign out").click()
        expect(ada.locator("#sign-in")).to_be_visible()
        assert ada.evaluate("localStorage.length + sessionStorage.length") == 0


def test_the_projector_goes_from_one_game_to_the_next(browser, arena):
    with visitor(browser, arena.server.url) as (page, _):
        page.clock.install()
        page.goto(f"{arena.server.url}projector.html")
        expect(page.locator("#leaders tr")).to_have_count(2)
        expect(page.locator(".pawn")).to_have_count(2)
        first = page.inner_text("#heading")
        page.evaluate("replay.show(replay.last - 1)")
        page.clock.run_for(6000)
        expect(page.locator("#heading")).not_to_have_text(first)
        expect(page.locator("#play")).to_have_text("Pause")


def test_from_an_upload_to_a_rank_and_practice_with_the_keyboard_alone(browser):
    tokens = class_league("L", "Ada")
    invoke("league", "add", "L", "greedy")
    with serving("L") as server, visitor(browser, server.url, **PHONE) as (page, _):
        table = page.context.new_page()
        table.goto(server.url)
        expect(table.locator(".verdict")).to_have_text("No games have been played yet.")
        page.goto(f"{server.url}me.html#{tokens['Ada']}")
        expect(page.get_by_label("A zip")).to_be_visible()
        for source, news in (("import nothing_like_it", "It is not in."), (STARTER, "Version 2 is in.")):
            page.get_by_label("A zip").focus()
            with page.expect_file_chooser() as chooser:
                page.keyboard.press("Space")
            chooser.value.set_files({"name": "bot.py", "mimeType": "text/plain", "buffer": source.encode()})
            page.keyboard.press("Tab")
            page.keyboard.press("Enter")
            expect(page.locator("#upload-news")).to_have_text(news)
        expect(page.locator("#uploads")).to_contain_text("nothing_like_it")
        expect(page.locator(".figures")).to_contain_text("of 2")
        expect(page.get_by_role("button", name="Upload")).to_be_focused()
        expect(table.locator(".lede")).to_contain_text("4 games")
        page.get_by_label("Play a few").focus()
        for key in ("g", "Tab", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#practice-news")).to_have_text("Version 2 against greedy:")
        page.get_by_role("link", name="Practice game 2").press("Enter")
        expect(page.locator("h1")).to_have_text("Practice game 2: greedy v version 2")
