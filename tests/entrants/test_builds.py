"""A bot folder is built when, and only when, it has changed."""

from pathlib import Path

from in_process import invoke
from mocks import bot_folder, mock

QUICK = ["--games", 2, "--max-rounds", 1, "-j", 1]


def test_a_folder_is_built_once_and_again_when_its_source_changes():
    bot = bot_folder("entry")
    (bot / "bot.py").rename(bot / "source.txt")
    (bot / "make.sh").write_text("echo built >> ../builds; cp source.txt program.py")
    (bot / "bot.toml").write_text('build = "sh make.sh"\nrun = "program.py"')
    invoke("match", bot, bot, *QUICK, "-j", 2)
    (bot / "source.txt").touch()
    invoke("match", bot, mock(), *QUICK)
    assert Path("builds").read_text() == "built\n"
    (bot / "source.txt").rename("elsewhere.txt")
    (bot / "source.txt").symlink_to("../elsewhere.txt")
    invoke("match", bot, mock(), *QUICK)
    (bot / "source.txt").write_text("raise SystemExit('the new source')")
    assert "the new source" in invoke("match", bot, mock(), *QUICK, expect=2).stderr


def test_a_failed_build_shows_its_output_and_a_missing_toolchain_is_named():
    bot_folder("field/wrong", extra="""build = ["sh", "-c", "echo 'bot.c:3:1: error: [oops]' >&2; exit 1"]""")
    bot_folder("field/exotic", extra='build = "cobolc bot.cob"')
    for _attempt in range(2):
        message = invoke("tournament", "--bots", "field", expect=2).stderr
        assert "exited with status 1:\n    bot.c:3:1: error: [oops]" in message
        assert "toolchain is missing: `cobolc` is not on PATH" in message
