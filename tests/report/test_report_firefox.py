"""The pages in headless Firefox, where local files, history and form controls behave unlike Chromium's."""

import pytest
from marionette_driver import By
from marionette_driver.errors import JavascriptException, NoSuchWindowException
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from browsers import hosting
from in_process import invoke
from logged_runs import Quitter, log_run
from support import wait_until
from tools_needed import require_tool

pytestmark = pytest.mark.heavy

OFFLINE = {
    "network.dns.disabled": True,  # no name is looked up; the tests' own server is reached by its address
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.normandy.enabled": False,
    "browser.region.update.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
}
PATIENCE_SECONDS = 120  # only a failing test waits this long
# The driver's profile lets a local file read others. A reader's Firefox does not.
AS_INSTALLED = {"security.fileuri.strict_origin_policy": True}


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    log = tmp_path_factory.mktemp("firefox") / "gecko.log"
    program = require_tool("firefox-esr")
    driver = Marionette(
        bin=program,
        port=0,
        headless=True,
        prefs=OFFLINE | AS_INSTALLED,
        gecko_log=str(log),
        startup_timeout=2 * PATIENCE_SECONDS,
    )
    try:
        driver.start_session()
        driver.timeout.implicit = driver.timeout.script = PATIENCE_SECONDS
        yield driver
    finally:
        driver.cleanup()


def find(firefox, selector):
    return firefox.find_element(By.CSS_SELECTOR, selector)


def expect_text(firefox, selector, text):
    """Wait until a page has loaded, and shows this text in that element."""
    script = """const node = document.querySelector(arguments[0]);
        return document.readyState === 'complete' && node?.checkVisibility() ? node.textContent : ''"""

    def is_shown():
        """While the page is being replaced, the script fails or returns nothing."""
        try:
            return text in (firefox.execute_script(script, [selector]) or "")
        except (JavascriptException, NoSuchWindowException):
            return False

    wait_until(is_shown, PATIENCE_SECONDS)


def press(firefox, key):
    firefox.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()


@pytest.mark.parametrize("source", ["disk", "web host"])
def test_from_the_front_page_to_a_forfeit_and_back_to_the_same_page_of_games(firefox, run, web_host, source):
    firefox.navigate(f"{(run / 'report').as_uri() if source == 'disk' else web_host}/index.html")
    assert "luck" in find(firefox, ".verdict").text
    assert find(firefox, ".verdict").value_of_css_property("font-weight") == "600"
    find(firefox, "nav a[href='games.html']").click()
    expect_text(firefox, "#count", "1 to 50 of 64")
    find(firefox, "[name=order] option[value=long]").click()
    find(firefox, "#later").click()
    expect_text(firefox, "#count", "51 to 64 of 64")
    find(firefox, "a.replay").click()
    expect_text(firefox, "#sentence", "chose an illegal action")
    for return_to_list in (firefox.go_back, firefox.refresh):
        return_to_list()
        expect_text(firefox, "#count", "51 to 64 of 64")
        assert find(firefox, "[name=order]").get_property("value") == "long"
        assert (find(firefox, "#earlier").is_enabled(), find(firefox, "#later").is_enabled()) == (True, False)


def test_the_keys_step_and_leave_the_chosen_speed_alone(firefox, run):
    firefox.navigate(f"{(run / 'report').as_uri()}/replay.html#game=2")
    expect_text(firefox, "#when", "Start")
    for key, step in [(Keys.ARROW_RIGHT, 1), (Keys.ARROW_RIGHT, 2), (Keys.HOME, 0)]:
        find(firefox, "#speed option[value='900']").click()
        firefox.execute_script("document.getElementById('speed').focus()")
        press(firefox, key)
        assert find(firefox, "#position").get_property("value") == str(step)
        assert find(firefox, "#speed").get_property("value") == "900"
    firefox.navigate(f"{(run / 'report').as_uri()}/replay.html#game=3")
    expect_text(firefox, "#missing", "--game 1:3")


def test_a_report_that_is_written_again_is_not_mixed_with_what_the_browser_has_kept(firefox, tmp_path):
    with hosting(tmp_path / "site") as site:
        for names, games in ((["ann", "bob"], 2), (["cy", "di"], 4)):
            log_run(names[0], dict.fromkeys(names, Quitter()), games=games)
            invoke("report", names[0], "--out", "site")
            firefox.navigate(f"{site}/index.html")
            expect_text(firefox, ".lede", f"{games} games")
            firefox.navigate(f"{site}/games.html")
            expect_text(firefox, "#count", f"1 to {games} of {games}")
            expect_text(firefox, "#games", names[0])
            find(firefox, "a.replay").click()
            expect_text(firefox, "h1", f"Game 1: {' v '.join(names)}")
