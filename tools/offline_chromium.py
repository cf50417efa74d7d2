"""Starts the headless Chromium of the report's tests and pictures. It reaches only files and loopback."""

from playwright.sync_api import Browser, Playwright

_FLAGS = (
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-gpu",
)


def launch(playwright: Playwright, program: str) -> Browser:
    """Start the Chromium at the path `program`."""
    return playwright.chromium.launch(executable_path=program, args=_FLAGS)
