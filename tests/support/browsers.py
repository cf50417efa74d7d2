"""A web host, and headless Chromium, for the tests of the pages. Chromium opens no connection itself."""

import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from support import ROOT
from tools_needed import require_tool

PATIENCE_MS = 60_000  # only a failing test waits this long


class _CachedFiles(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=600")  # as GitHub Pages does
        super().end_headers()


@contextmanager
def hosting(folder):
    """Yield the address of a folder on a static web host on loopback."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_CachedFiles, directory=folder.parent)) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{folder.name}"
        finally:
            server.shutdown()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    sys.path.append(str(ROOT / "tools"))
    from offline_chromium import launch

    program = require_tool("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield launch(playwright, program)


@contextmanager
def visitor(browser, site, **options):
    """Yield a page of a new browser profile, and every request that it makes. Playwright fetches for it.

    Afterwards: no script has failed, and nothing but `site` was asked for.
    """
    context, problems, requests = browser.new_context(**options), [], []
    context.set_default_timeout(PATIENCE_MS)
    context.route(f"{site}**", lambda route: route.fulfill(response=route.fetch()))
    page = context.new_page()
    page.on("pageerror", problems.append)
    page.on("dialog", problems.append)
    page.on("console", lambda message: "Content Security" in message.text and problems.append(message.text))
    page.on("request", requests.append)
    try:
        yield page, requests
    finally:
        context.unroute_all(behavior="ignoreErrors")
        context.close()
    assert not problems
    assert all(request.url.startswith(site) for request in requests)
