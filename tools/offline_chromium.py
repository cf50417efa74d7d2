"""Starts the headless Chromium of the report's tests and pictures. It opens no connection."""

from playwright.sync_api import Browser, Playwright

_FLAGS = (
    # Resolving any host, even 127.0.0.1, makes Chromium look for a route to a public IPv6 address.
    "--host-resolver-rules=MAP * ^NOTFOUND",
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
