"""What users type as a bot starts as it would by hand, or is refused with the real cause."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from sphinx_cli.entrants.programs import start_hint, why_not_runnable
from sphinx_cli.entrants.resolve import clean_name, parse_bot, resolve_bots, resolve_field, with_settings
from sphinx_cli.errors import InputError
from sphinx_cli.files.bot_file import split_command
from sphinx_cli.names import file_name, file_names
from tools_needed import POSIX_ONLY

PERSIAN = "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627"
CODER = "\U0001f469\u200d\U0001f4bb"


def saved(name, content, mode=0o644):
    path = Path(name).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    path.chmod(mode)
    return str(path)


def bot(text):
    return resolve_bots([text])[0]


def problem(text):
    entrant = bot(text)
    return why_not_runnable(entrant.command[0], entrant.kind == "folder", entrant.env)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        *[(name, name) for name in ("mybot-1.2", "mybot-1.2b", "mybot.v2", "bot-2.0.rc1", PERSIAN, CODER)],
        ("mybot.old", "mybot.old"),
        ("mybot-1.2.py", "mybot-1.2"),
        ("My Bot.EXE", "My Bot"),
    ],
)
def test_a_name_loses_only_its_extension(file, name):
    assert bot(saved(file, "#!/bin/sh\n", 0o755)).name == name


def test_a_long_name_keeps_its_end_and_escapes_become_text():
    assert clean_name("x" * 100 + "-v2") == "x" * 45 + "..." + "x" * 13 + "-v2"
    assert clean_name("a\x1b[2J\u202eb") == r"a\x1b[2J\u202eb"


def test_names_make_file_names_that_are_legal_everywhere():
    legal = {"a/b:c?": "a_b_c_", "CON": "_CON", "nul.txt": "_nul.txt", "..": "__", "v1.": "v1_", "": "_"}
    assert {name: file_name(name) for name in legal} == legal
    assert (file_name(PERSIAN), len(file_name(CODER * 60).encode()) <= 120) == (PERSIAN, True)
    assert list(file_names(["Ann", "ann", "ann-2", "index"], ["INDEX"]).values()) == [
        *("Ann", "ann-2", "ann-2-2", "index-2")
    ]


def test_an_overridden_option_keeps_its_place():
    entrant = with_settings(bot("random"), {"Threads": "1", "Hash": "16"}, {})
    entrant = with_settings(entrant, {"Book": "x", "threads": "8"}, {})
    assert list(entrant.options.items()) == [("threads", "8"), ("Hash", "16"), ("Book", "x")]


def test_windows_paths_work_on_every_system():
    script = saved("bots/my ada/src/bot.py", "1")
    saved("bots/my ada/bot.toml", r"run = '.\src\bot.py \d+'")
    assert bot(r"bots\my ada").command == (sys.executable, script, r"\d+")
    assert Path(bot(r'python "bots\my ada\src\bot.py"').command[1]).absolute() == Path(script)
    assert split_command(r'C:\bots\new.exe "C:\My Files\a.txt"') == (r"C:\bots\new.exe", r"C:\My Files\a.txt")


@POSIX_ONLY
def test_a_backslash_still_escapes_as_in_a_shell():
    assert split_command(r"my\ bot \$x a\\b \"") == ("my bot", "$x", r"a\b", '"')
    assert "drive letter" in problem(r"C:\bots\ada.exe")


@POSIX_ONLY
@pytest.mark.parametrize(
    ("name", "content", "mode"),
    [
        ("wrapper", "echo ok", 0o755),
        ("bot.sh", "#!/bin/bash\nwords=(ok); echo ${words[0]}", 0o644),
        ("bot", "#!/usr/bin/env python3\r\nprint('ok')\r\n", 0o755),
        ("bot", "\ufeff#!/usr/bin/env python\nprint('ok')", 0o755),
        ("bot.py", "#!/usr/bin/env python3\nimport helper\nprint('ok')", 0o755),
        ("bot.py", "#!/usr/bin/env python3.99\nimport helper\nprint('ok')", 0o755),
        ("bot.py", "#!other/python3\nimport helper\nprint('ok')", 0o755),
        ("bot", "#!/usr/bin/env -S WORD=ok sh\necho $WORD", 0o755),
        ("bot", "#!/usr/bin/env -S WORD=ok sh\necho $WORD", 0o644),
        ("bot", "#!/usr/bin/env -S -u HOME sh\necho ${HOME:-ok}", 0o644),
    ],
)
def test_a_script_starts(name, content, mode, monkeypatch):
    """As under pipx, the Python on PATH is not the one that has the kit."""
    saved("helper.py", "from sphinx_cli import limits")
    other = saved("other/python3", f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"', 0o755)
    shutil.copy(other, "other/python3.99")
    monkeypatch.setenv("PATH", f"{Path(other).parent}:/usr/bin:/bin")
    entrant = bot(saved(name, content, mode))
    assert why_not_runnable(entrant.command[0]) is None
    assert subprocess.run(entrant.command, capture_output=True, text=True).stdout == "ok\n"


@POSIX_ONLY
@pytest.mark.parametrize(
    ("name", "content", "mode", "words"),
    [
        ("bot", "#!/no/such/lisp\n", 0o755, "names `/no/such/lisp`, which was not found"),
        ("bot", "#!/usr/bin/env no-lisp\n", 0o644, "The PATH searched was"),
        ("bot", "echo ok", 0o644, "no `#!` line"),
        ("bot", "", 0o755, "is empty"),
        ("bot.c", "int main() {}", 0o755, "is source code"),
        ("bot.exe", b"MZ\0\0", 0o644, "a program for Windows"),
        ("bot.bat", "python bot.py", 0o755, "a program for Windows"),
    ],
)
def test_a_file_that_cannot_start_is_refused_with_the_cause(name, content, mode, words):
    assert words in problem(saved(name, content, mode))


@POSIX_ONLY
def test_an_interpreter_beside_a_script_is_found_from_the_scripts_folder():
    script = saved("ada/bot", "#!tools/lisp\n", 0o755)
    assert "names `tools/lisp`, which was not found" in problem(script)
    saved("ada/tools/lisp", "#!/bin/sh\n", 0o755)
    assert problem(script) is None


@POSIX_ONLY
def test_a_python_that_is_given_the_kit_on_its_own_path_is_not_replaced():
    python = saved("b/tools/python3", "#!/bin/sh\n", 0o755)
    saved("b/bot.py", "import sphinx_cli.kit")
    saved("b/lib/sphinx_cli/__init__.py", "")
    for library, program in {"lib": python, "tools": sys.executable}.items():
        saved("b/bot.toml", f"run = 'python3 bot.py'\nenv = {{ PATH = 'tools', PYTHONPATH = '{library}' }}")
        assert bot("b").command[0] == program


def test_a_bot_file_to_which_an_editor_added_txt_is_named():
    saved("b/bot.toml.txt", "run = 'bot.py'")
    with pytest.raises(InputError, match=r"Rename bot\.toml\.txt"):
        bot("b")


def test_two_scripts_of_one_name_are_told_apart_in_a_warning():
    old, new, warnings = saved("old/bot.py", "1"), saved("new/bot.py", "2"), []
    entrants, _ = resolve_field([parse_bot(text) for text in (old, old, new)], warnings.append)
    assert [entrant.name for entrant in entrants] == ["old", "old-2", "new"]
    assert warnings == ["Different bots are called bot, so they are named after their folders: old and new."]


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (["baseline", "mybot"], ["baseline", "mybot"]),
        (["mybot", "mybot"], ["mybot", "mybot-2"]),
        (["old/mybot", "new/mybot"], ["old/mybot", "new/mybot"]),
        (["baseline", "mybot=random"], ["baseline", "mybot"]),
        (["mybot", "mybot=random"], ["mybot-2", "mybot"]),
        (["two words=planner", "test bot=baseline"], ["two words", "test bot"]),
        (["python3 x.py depth=3", "python3 -m x=random", "env A=1 x.py"], ["x", "python3", "x-2"]),
    ],
)
def test_no_bot_takes_anothers_name_by_coming_first(texts, names):
    for folder in ("baseline", "mybot", "old/mybot", "new/mybot"):
        saved(f"{folder}/bot.toml", "name = 'mybot'\nrun = 'bot.py'")
    saved("x.py", "1")
    assert [entrant.name for entrant in resolve_bots(texts)] == names


def test_an_archive_is_to_be_unpacked():
    saved("bot.py", "1")
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("bot.py")
    for name, mode in {"a.tar": "w", "a.tgz": "w:gz", "a.txz": "w:xz", "a.tbz": "w:bz2"}.items():
        with tarfile.open(name, mode) as archive:
            archive.add("bot.py")
    for path in Path().glob("a.*"):
        assert "is an archive. Unpack it" in problem(str(path))


@POSIX_ONLY
def test_a_failed_start_names_windows_line_ends_and_the_program_that_ran():
    hint = start_hint(bot(saved("bot.sh", "#!/bin/sh\r\necho ok\r\n", 0o755)))
    assert "bot.sh has Windows line ends (CRLF)" in hint
    saved("b/bot.toml", "run = 'test'")
    saved("b/test", "#!/bin/sh\n")
    assert start_hint(bot("b")).endswith(f"write ./test\nThe command was: {shutil.which('test')}")


@POSIX_ONLY
def test_a_bare_name_means_the_folders_program_and_then_the_bots_own_path():
    own, tool = saved("b/test", "#!/bin/sh\n", 0o755), saved("b/tools/sh", "#!/bin/sh\n", 0o755)
    for toml, program in {
        "run = 'test'": own,
        "run = 'true -x'\nbuild = 'cc -o true bot.c'": str(Path("b/true").absolute()),
        "run = 'sh'\nenv = { PATH = 'tools' }": tool,
        "run = 'py'": shutil.which("py") or sys.executable,
    }.items():
        saved("b/bot.toml", toml)
        assert bot("b").command[0] == program
    saved("b/bot.toml", "run = 'no-lisp x'\nenv = { PATH = 'tools' }")
    assert f"the bot's own, tools, and then that of Sphinx: {os.environ['PATH'][:50]}" in problem("b")


@pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")
def test_on_windows_a_program_gains_its_extension():
    saved("b/bot.toml", "run = './bot'\nbuild = 'cc -o bot bot.c'")
    assert Path(bot("b").command[0]).name == "bot.exe"
    batch = saved("b/bot.bat", "@python bot.py")
    assert (bot("b").command, problem("b")) == ((batch,), None)


@POSIX_ONLY
def test_escape_codes_in_a_path_stay_text():
    for content in ("rnu = 'x'", "run = ''", "run", ""):
        with pytest.raises(InputError) as error:
            bot(str(Path(saved("\x1b]0;x\a/bot.toml", content)).parent))
        assert r"\x1b]0;x\x07/bot.toml" in str(error.value)
