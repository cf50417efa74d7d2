"""What `sphinx submit` sends, and how it reads an address."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from sphinx_cli.arena.client import pack, server_address
from sphinx_cli.errors import InputError, SphinxError


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("127.0.0.1:8000", "http://127.0.0.1:8000/"),
        ("https://Example.org/cs101", "https://example.org/cs101/"),
        (" https://example.org/cs101/me.html#0123abcd ", "https://example.org/cs101/"),
        ("http://[::1]:8000/index.html", "http://[::1]:8000/"),
    ],
)
def test_every_form_of_an_address_names_the_same_server(typed, address):
    assert server_address(typed) == address


@pytest.mark.parametrize("typed", ["", "file:///etc", "http://host:port", "http://a:b@host", "my bot"])
def test_a_bad_address_is_refused(typed):
    with pytest.raises(InputError, match="not the address of a server"):
        server_address(typed)


def test_a_folder_is_packed_without_what_tools_left_in_it():
    litter = (".git/config", "venv/pyvenv.cfg", "__pycache__/bot.pyc", ".env", "target/CACHEDIR.TAG", "a.log")
    for name in ("bot.py", "data/book.bin", *litter):
        Path("mybot", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mybot", name).write_bytes(os.urandom(2000))
    Path("mybot/bot.toml").write_text('run = "python3 bot.py"\nignore = ["*.log"]\n')
    told = []
    name, data = pack(Path("mybot"), 10_000, told.append)
    assert name == "mybot.zip"
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == ["bot.py", "bot.toml", "data/book.bin"]
    assert told == ["Left out: .env, target and venv."]
    with pytest.raises(SphinxError, match="the limit is"):
        pack(Path("mybot"), 3000, told.append)


def test_the_client_needs_no_extra():
    code = "import sys, sphinx_cli.arena.client; assert not {'starlette', 'uvicorn'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
