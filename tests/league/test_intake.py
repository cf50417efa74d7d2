"""From what is handed in to bot folders: how it is split, what is repaired, and what is refused."""

import gzip
import os
import struct
import tarfile
import tomllib
import unicodedata
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from attrs import asdict
from hypothesis import given, settings
from hypothesis import strategies as st

from archives import files_in, tar_link, tarred, under, write, zipped
from sphinx_cli import limits
from sphinx_cli.league.intake.platforms import Known
from sphinx_cli.league.intake.projects import Commands
from sphinx_cli.league.intake.receiving import Intake
from sphinx_cli.league.intake.splitting import Context, are_one_each
from tools_needed import POSIX_ONLY

SOURCE = "print('sphinxok')\n"
BOT = {"bot.toml": 'name = "mybot"\nrun = "python3 bot.py"\n', "bot.py": SOURCE}
BOT_FILES = {name: text.encode() for name, text in BOT.items()}


def receive(path, known=(), one_of_many=False, is_one=False, skipped=None):
    """Return each submission at `path` with its `name`, its `platform_id` and the fields of `Unpacked`."""
    staging = Path("staging")
    staging.mkdir(exist_ok=True)
    skip = (skipped if skipped is not None else []).append
    context = Context(is_entrant=known.__contains__, known=Known(), one_of_many=one_of_many, skipped=skip)
    with ExitStack() as stack:
        intake = Intake(staging, staging, context, stack)
        return [
            SimpleNamespace(
                name=found.submission.name,
                platform_id=found.submission.label and found.submission.label.senders[0].platform_id,
                **asdict(intake.unpack(found, Commands())),
            )
            for found in intake.find(Path(path), is_one)
        ]


def receive_one(files, name="ada.zip"):
    write({name: files if isinstance(files, bytes) else zipped(files)})
    [received] = receive(name)
    assert received.name == "ada"
    return received


PLATFORMS = {
    "moodle": {
        "Novák Jan_123456_assignsubmission_file/bot.zip": zipped(BOT),
        "Novák Jan_123456_assignsubmission_onlinetext/onlinetext.html": "Hello",
        **under("O'Neil, Li_Mei_77_assignsubmission_file_", BOT),
    },
    "moodle without folders": {
        "Novák Jan_123456_assignsubmission_file_bot.tar.gz": tarred(BOT),
        **{f"O'Neil, Li_Mei_77_assignsubmission_file_{name}": text for name, text in BOT.items()},
    },
    "canvas": {
        "novakjan_123456_7890123_my_bot-2.zip": zipped(BOT),
        "novakjan_123456_link.html": "A link that was typed in",
        "oneilli_LATE_77_7890124_bot-1.toml": BOT["bot.toml"],
        "oneilli_LATE_77_7890125_bot-1.py": SOURCE,
    },
    "blackboard": {
        "Bot_Contest_j_novak_attempt_2026-01-05-09-00-00_bot.zip": b"an earlier attempt",
        "Bot_Contest_j_novak_attempt_2026-01-05-23-30-00_bot.zip": zipped(BOT),
        "Bot_Contest_j_novak_attempt_2026-01-05-23-30-00.txt": "Name: Jan Novák",
        "Bot_Contest_oneil_attempt_2026-01-04-10-00-00_final.zip": zipped(BOT),
    },
    "brightspace": {
        "123456-42 - Jan Novák - Feb 1, 2026 905 AM/bot.zip": zipped(BOT),
        "123456-42 - Jan Novák - Jan 5, 2026 1130 PM/bot.zip": b"an earlier attempt",
        "77-42 - Li O'Neil-Wu - Jan 5, 2026 1130 PM - bot.zip": zipped(BOT),
        "index.html": "",
    },
    "github classroom": {
        **under("sphinx-bot-submissions/sphinx-bot-jnovak", BOT | {".git/config": ""}),
        **under("sphinx-bot-submissions/sphinx-bot-li-oneil", BOT),
    },
    "sakai": {
        "Contest/Novák, Jan(jn1)/Submission attachment(s)/bot.zip": zipped(BOT),
        "Contest/Novák, Jan(jn1)/timestamp.txt": "",
        "Contest/O'Neil, Li(lo2)/Submission attachment(s)/bot.zip": zipped(BOT),
        "Contest/grades.csv": "",
    },
    "sakai without folders": {
        "Contest/Novák, Jan(jn1)_Submission attachment(s)_bot.zip": zipped(BOT),
        "Contest/Novák, Jan(jn1)__submissionText.html": "Hello",
        "Contest/Novák, Jan(jn1)_comments.txt": "",
        **{f"Contest/O'Neil, Li(lo2)_Submission attachment(s)_{name}": text for name, text in BOT.items()},
    },
    "canvas, anonymous": {
        "anon_aB3dE_9001_bot.zip": zipped(BOT),
        "anon_aB3dE_9004_report.pdf": "%PDF",
        "LATE_anon_12345_9002_bot.toml": BOT["bot.toml"],
        "LATE_anon_12345_9003_bot.py": SOURCE,
    },
    "gradescope": {
        **under("assignment_44_export/submission_2001", BOT),
        **under("assignment_44_export/submission_2002", BOT),
        "assignment_44_export/submission_metadata.yml": """\
---
submission_2001:
  :submitters:
  - :name: Jan Novák
    :sid: '0123'
    :email: jan@example.org
  :created_at: 2026-01-05 23:30:00.000000000 Z
  :history:
  - :submitters:
    - :name: An Earlier Partner
submission_2002:
  :submitters:
  - :name: Li O'Neil
    :sid:
    :email: li@example.org
""",
    },
}
STUDENTS = {
    "moodle": {"Novák Jan": "123456", "O'Neil, Li_Mei": "77"},
    "moodle without folders": {"Novák Jan": "123456", "O'Neil, Li_Mei": "77"},
    "canvas": {"novakjan": "123456", "oneilli": "77"},
    "blackboard": {"j_novak": "j_novak", "oneil": "oneil"},
    "brightspace": {"Jan Novák": "123456", "Li O'Neil-Wu": "77"},
    "github classroom": {"jnovak": "jnovak", "li-oneil": "li-oneil"},
    "sakai": {"Novák, Jan": "jn1", "O'Neil, Li": "lo2"},
    "sakai without folders": {"Novák, Jan": "jn1", "O'Neil, Li": "lo2"},
    "canvas, anonymous": {"anon_aB3dE": "aB3dE", "anon_12345": "12345"},
    "gradescope": {"Jan Novák": "0123", "Li O'Neil": "li@example.org"},
}


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("form", ["zip", "tar", "folder", "wrapped"])
def test_a_platforms_download_gives_one_bot_per_student(platform, form):
    files = PLATFORMS[platform]
    if form == "folder":
        path = write(files, "CS101")
    else:
        path = f"CS101.{'tgz' if form == 'tar' else 'zip'}"
        write(
            {
                path: tarred(files)
                if form == "tar"
                else zipped(under("x", files) if form == "wrapped" else files)
            }
        )
    received = receive(path)
    assert {entry.name: entry.platform_id for entry in received} == STUDENTS[platform]
    assert [files_in(entry.folder) for entry in received] == [BOT_FILES] * 2


def test_one_students_part_of_a_download_and_a_folder_that_holds_the_download():
    write(PLATFORMS["moodle"], "download")
    write({"inbox/CS101.zip": zipped(PLATFORMS["canvas"])})
    for path in ("", "/bot.zip"):
        [received] = receive(f"download/Novák Jan_123456_assignsubmission_file{path}")
        assert (received.name, received.platform_id) == ("Novák Jan", "123456")
    assert [entry.name for entry in receive("inbox")] == ["novakjan", "oneilli"]


def test_names_from_a_mac_come_out_as_typed():
    name = "Nova\u0301k_1_assignsubmission_file/bot.py"
    data = zipped({name: SOURCE}).replace(struct.pack("<HH", 0x800, 8), struct.pack("<HH", 0, 8))
    write({"download.zip": data})
    assert [entry.name for entry in receive("download.zip")] == ["Novák"]


@pytest.mark.parametrize(
    ("files", "path", "names"),
    [
        (under("ada", BOT), "ada", ["ada"]),
        (under("ada/mybot", BOT), "ada", ["ada"]),
        (under("ada/Sphinx Project v2", BOT), "ada", ["ada"]),
        (under("ada/x/y", BOT), "ada", ["ada"]),
        (under("ada/ada-racer", BOT), "ada", ["ada"]),
        ({"ada/bot.zip": zipped(BOT)}, "ada", ["ada"]),
        ({"ada.zip": zipped(under("racer", BOT))}, "ada.zip", ["ada"]),
        ({"ada.lovelace.tar.gz": tarred(BOT)}, "ada.lovelace.tar.gz", ["ada.lovelace"]),
        ({"ada/bot.py": SOURCE, "ada/routes.py": "", "ada/README.md": ""}, "ada", ["ada"]),
        ({"ada.py": SOURCE}, "ada.py", ["ada"]),
        ({"ada/racer.py": SOURCE}, "ada", ["ada"]),
        ({"week2/ada/racer.py": SOURCE}, "week2", ["ada"]),
        ({"week2/ada.py": SOURCE}, "week2", ["ada"]),
        (under("week2/ada/old", BOT) | under("week2/ada/new", BOT), "week2", ["ada"]),
        (under("again/ada", BOT), "again", ["ada"]),
        (under("ada", BOT), "ada/bot.toml", ["ada"]),
        (under("late/ada", BOT), "late", ["ada"]),
        ({"late/ada.zip": zipped(BOT)}, "late", ["ada"]),
        ({"week2.zip": zipped(under("ada", BOT))}, "week2.zip", ["ada"]),
        ({"x/ada.py": SOURCE, "x/bob.zip": zipped(BOT), **under("x/cy", BOT)}, "x", ["ada", "bob", "cy"]),
        (under("x/bot1", BOT) | under("x/bot2", BOT) | under("x/bot3", BOT), "x", ["bot1", "bot2", "bot3"]),
        (under("x/a", BOT) | under("x/b", BOT), "x", ["a", "b"]),
        (under("x/ada", BOT) | {"x/bob/essay.pdf": "%PDF"}, "x", ["ada", "bob"]),
        ({"x.zip": zipped(under("ada", BOT) | under("bob", BOT))}, "x.zip", ["ada", "bob"]),
        ({"ada.zip": zipped(under("v1", BOT) | under("v2", BOT))}, "ada.zip", ["ada"]),
    ],
)
def test_a_path_is_one_submission_or_many(files, path, names):
    write(files)
    assert sorted(entry.name for entry in receive(path)) == names


def test_many_paths_are_one_submission_each_unless_they_are_downloads():
    assert are_one_each(["ada", "bob.zip", "cy.py", "di"])
    assert not are_one_each(["CS101.zip", "submissions.zip", "gradebook_CS101.zip", "email"])


def test_what_a_student_puts_inside_never_becomes_another_entrant():
    inner = under("ada", BOT) | under("Bob_2_assignsubmission_file", BOT)
    write(
        {"download/Eve_1_assignsubmission_file/bot.zip": zipped(inner), "eve.zip": zipped(under("ada", BOT))}
    )
    [received] = receive("download", known=["ada"])
    assert received.name == "Eve"
    assert "several bots" in received.problem
    assert [entry.name for entry in receive("eve.zip", known=["ada"])] == ["eve"]
    write(under("eve/ada", BOT))
    assert [entry.name for entry in receive("eve", known=["ada"], one_of_many=True)] == ["eve"]
    assert [entry.name for entry in receive("eve", known=["ada"], is_one=True)] == ["eve"]


def test_loose_files_in_a_download_are_entered_or_named():
    files = {"ada.zip": zipped(BOT), "ada.pdf": "", "bob.docx": "", "README.txt": "", ".DS_Store": ""}
    skipped = []
    received = receive(write(files, "entries"), skipped=skipped)
    assert {entry.name: bool(entry.folder) for entry in received} == {"ada": True, "bob": False}
    assert sorted(skipped) == ["README.txt", "ada.pdf"]


@pytest.mark.parametrize(
    "files",
    [
        under("Desktop/hw 3/mybot", BOT) | {"__MACOSX/Desktop/._bot.toml": "", "Desktop/.DS_Store": ""},
        BOT | {".git/HEAD": "", "venv/lib/x.py": "", "__pycache__/bot.pyc": "", "._bot.py": ""},
        {f"mybot\\{name}": text for name, text in BOT.items()},
        {"./bot.toml.txt": BOT["bot.toml"], "./bot.py": SOURCE},
        {"Bot.TOML": BOT["bot.toml"], "Bot.py": SOURCE},
        {"bot (1).toml": BOT["bot.toml"], "bot (2).py": SOURCE},
        {"bot.toml": BOT["bot.toml"], "bot.py.txt": SOURCE},
        {"report.pdf": "", "code/final.tar.xz": tarred({"inner.zip": zipped(BOT)}, "xz")},
        tarred(BOT, "bz2"),
        tarred(BOT, ""),
    ],
)
def test_a_messy_submission_gives_the_same_files_as_a_clean_one(files):
    assert files_in(receive_one(files).folder) == BOT_FILES


def test_a_bots_own_archives_and_sparring_partners_stay_as_they_are():
    files = BOT | {"book.zip": zipped({"a": "1"})} | under("old", BOT)
    assert set(files_in(receive_one(files).folder)) == set(files)


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"src/My Bot.py": SOURCE, "notes.txt": ""}, {"run": ["./bot.py"]}),
        ({"main.py": SOURCE, "routes.py": ""}, {"run": ["./main.py"]}),
        ({"ada.mjs": ""}, {"run": ["./bot.mjs"]}),
        ({"ada": b"\x7fELF"}, {"run": ["./bot"]}),
        (
            {"-x.c": "", "x.exe": "MZ"},
            {"build": ["cc", "-O2", "-o", "bot", "bot.c", "-lm"], "run": ["./bot"]},
        ),
        (
            {"Racer-1.java": "package uni.hw;\npublic class Racer {}"},
            {
                "build": ["javac", "-encoding", "UTF-8", "-d", ".", "./Racer.java"],
                "run": ["java", "-XX:+UseSerialGC", "-cp", ".", "uni.hw.Racer"],
            },
        ),
    ],
)
def test_a_lone_program_gets_a_bot_file(files, commands):
    received = receive_one(files)
    assert tomllib.loads((received.folder / "bot.toml").read_text()) == commands
    assert (received.folder / commands.get("build", commands["run"])[-1].replace("-lm", "bot.c")).is_file()
    assert "has no bot.toml" in received.notes[0]


@POSIX_ONLY
def test_lost_run_bits_come_back():
    programs = {"go": "#!/bin/sh\n", "bin/x": Path("/bin/sh").read_bytes(), "other.exe": b"MZ\x90\0"}
    folder = receive_one({"bot.toml": 'run = "./go"', "data": "1"} | programs).folder
    assert [name for name in files_in(folder) if os.access(folder / name, os.X_OK)] == ["bin/x", "go"]


@pytest.mark.parametrize(
    ("name", "text"),
    [("go", "#!/usr/bin/env bash\nexec ./a\n"), ("go.sh", "exec ./a\n"), ("Makefile", "a:\n\tcc a.c\n")],
)
def test_what_a_shell_reads_loses_its_windows_line_ends(name, text):
    received = receive_one(BOT | {name: text.replace("\n", "\r\n"), "data.txt": "1\r\n"})
    assert files_in(received.folder) == BOT_FILES | {name: text.encode(), "data.txt": b"1\r\n"}
    assert name in received.notes[0]


def test_code_outside_the_bots_folder_is_not_left_out_in_silence():
    received = receive_one({"bot.zip": zipped(BOT), "newer.py": SOURCE, "report.pdf": ""})
    assert files_in(received.folder) == BOT_FILES
    assert received.warnings == ("Left out newer.py: only the folder with the bot.toml is taken.",)
    assert received.notes == ("Left out report.pdf: only the folder with the bot.toml is taken.",)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_are_never_ignored_in_silence(encoding):
    text = "# libraries\r\nnumpy>=1\r\nno-such-library==2.0\r\n-r more.txt\r\ngit+file:///x.git\r\n"
    [note] = receive_one(BOT | {"requirements.txt": text.encode(encoding)}).notes
    assert "requirements.txt" in note
    assert "lacks no-such-library, git+file:///x.git." in note


C_FILES = {"main.c": "", "util.c": ""}
RUST_FILES = {"src/main.rs": "", "src/util.rs": ""}
NODE_FILES = {"src/play.js": "", "src/util.js": ""}


@pytest.mark.parametrize(
    ("files", "builder", "run"),
    [
        (C_FILES | {"Makefile": "racer: main.c util.c\n\tcc -o $@ $^\n"}, "make", "./racer"),
        (
            C_FILES | {"makefile": "BIN = out/x\r\n.PHONY: all\r\nall: $(BIN)\r\n$(BIN): a.o\r\n"},
            "make",
            "./out/x",
        ),
        (C_FILES | {"Makefile": "all:\n\tgcc -O2 *.c -o player\nclean:\n\trm player\n"}, "make", "./player"),
        (
            C_FILES | {"CMakeLists.txt": "project(Racer C)\nadd_executable(${PROJECT_NAME} main.c util.c)"},
            "cmake",
            "./cmake-build/Racer",
        ),
        (RUST_FILES | {"Cargo.toml": "[package]\nname = 'my-bot'"}, "cargo", "./target/release/my-bot"),
        (NODE_FILES | {"package.json": '{"main": "src/play.js"}'}, "", "node ./src/play.js"),
        (NODE_FILES | {"package.json": '{"scripts": {"start": "node src/play.js"}}'}, "", "node src/play.js"),
        ({"racer/__main__.py": "from .play import x", "racer/play.py": SOURCE}, "", "python3 -m racer"),
        ({"__main__.py": "import play", "play.py": SOURCE}, "", "python3 __main__.py"),
        ({"bot.py": SOURCE, "Makefile": "test:\n\tpytest\n"}, "", "./bot.py"),
    ],
)
def test_a_project_is_built_as_its_own_build_file_says(files, builder, run):
    received = receive_one(under("hw3", files))
    commands = tomllib.loads((received.folder / "bot.toml").read_text())
    assert " ".join(commands["run"]) == run
    assert builder in " ".join(commands["build"]) if builder else "build" not in commands
    assert any("has no bot.toml" in note for note in received.notes)


def test_an_earlier_build_goes_and_the_sources_beside_it_stay():
    project = {"CMakeLists.txt": "add_subdirectory(src)", "src/CMakeLists.txt": "add_executable(bot main.c)"}
    project |= under("src", C_FILES) | {"main.c": ""}
    received = receive_one(
        project | dict.fromkeys(["build/CMakeCache.txt", "build/x", "src/CMakeCache.txt"], "")
    )
    assert set(files_in(received.folder)) == {*project, "bot.toml"}
    assert "Left out build, src/CMakeCache.txt, from an earlier build." in received.notes


@pytest.mark.parametrize(
    ("files", "kept", "told"),
    [
        ({"src/bot.py": f"{SOURCE}open('data/w.txt')", "data/w.txt": ""}, ["data/w.txt", "src/bot.py"], ""),
        ({"src/bot.py": SOURCE, "data/w.txt": ""}, ["bot.py"], "Left out w.txt"),
        ({"racer.py": SOURCE, "plots.py": ""}, ["plots.py", "racer.py"], "Chose racer.py to start"),
        ({"ada.py.txt": SOURCE, "bot.py": "", "x.js": ""}, ["ada.py.txt", "bot.py", "x.js"], "Chose ada.py"),
        ({"ada.c": "", "bot": b"\x7fELF"}, ["bot.c"], "Left out the program bot"),
        ({"a.py": SOURCE, "env/pyvenv.cfg": "", "env/lib/pip.py": ""}, ["bot.py"], "pyvenv.cfg, lib"),
        ({"bot.py": SOURCE, "report.zip": b"damaged"}, ["bot.py"], "Left out an archive"),
        ({"bot.py": SOURCE, "report.ipynb": "", "a.pdf": ""}, ["a.pdf", "bot.py", "report.ipynb"], ""),
    ],
)
def test_no_file_is_dropped_or_chosen_in_silence(files, kept, told):
    received = receive_one(files)
    assert [name for name in files_in(received.folder) if name != "bot.toml"] == kept
    assert told in " ".join([*received.notes, *received.warnings])


def test_the_libraries_that_a_bot_brings_do_not_hide_it():
    files = {f"node_modules/lib/{number}.cjs": "" for number in range(150)} | {"racer.js": SOURCE}
    received = receive_one(files)
    assert (received.folder / "bot.toml").read_text() == 'run = ["./bot.js"]\n'
    assert len(files_in(received.folder)) == 152


def test_canvas_numbers_come_off_only_where_they_are_not_the_students_own():
    files = {"bot-2.py": f"{SOURCE}open('book.txt')", "book-1.txt": "", "layer-1.txt": "", "layer-2.txt": ""}
    write({f"w/eva_504_900{n}_{name}": text for n, (name, text) in enumerate(files.items())})
    [received] = receive("w")
    assert list(files_in(received.folder)) == ["book.txt", "bot.py", "bot.toml", "layer-1.txt", "layer-2.txt"]
    assert "Took book-1.txt as book.txt: Canvas numbers a second upload." in received.notes


def test_a_later_attempt_with_only_a_report_does_not_hide_the_bot():
    attempts = {"05-10-00-00_bot.zip": zipped(BOT), "06-10-00-00_report.pdf": "%PDF"}
    [received] = receive(
        write({f"Task_ada_attempt_2026-01-{name}": data for name, data in attempts.items()}, "w")
    )
    assert files_in(received.folder) == BOT_FILES
    assert received.warnings == ("Its last attempt holds no bot, so that of 2026-01-05 was taken.",)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["100200_file1_submission1", "ada.dat", "ada.zip.txt"])
def test_an_archive_is_opened_whatever_it_is_called(pack, name):
    [received] = receive(write({name: pack(BOT)}, "downloads"))
    assert files_in(received.folder) == BOT_FILES


class UnmarkedName(zipfile.ZipInfo):
    """Its name is stored as these bytes, with nothing that says how to read them."""

    def _encodeFilenameFlags(self):
        return self.raw, self.flag_bits & ~0x800  # the flag for UTF-8, which newer Pythons always set


@pytest.mark.parametrize(
    ("name", "raw"),
    [
        ("síť.txt", unicodedata.normalize("NFD", "síť.txt").encode()),
        ("síť.txt", "síť.txt".encode("cp852")),
        ("größe.txt", "größe.txt".encode("cp850")),
        ("веса.txt", "веса.txt".encode("cp866")),
        ("表.txt", "表.txt".encode("cp932")),  # its second byte is a backslash
        ("权重.txt", "权重.txt".encode("gbk")),
    ],
)
def test_names_in_a_zip_come_out_as_their_author_saw_them(name, raw):
    with zipfile.ZipFile("ada.zip", "w") as archive:
        archive.writestr("bot.py", f"{SOURCE}open('{name}')")
        info = UnmarkedName("x")
        info.raw = raw
        archive.writestr(info, "1")
    assert files_in(receive("ada.zip")[0].folder)[name] == b"1"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_java_from_windows_is_saved_as_its_compiler_reads_it(encoding):
    source = "// café\npublic class Bot {}\n"
    received = receive_one({"Bot.java": source.encode(encoding)})
    assert files_in(received.folder)["Bot.java"] == source.encode()
    assert "Saved Bot.java as UTF-8." in received.notes


def test_a_tar_file_is_decompressed_a_few_times_whatever_its_links(monkeypatch):
    rewinds, rewind = [], gzip._GzipReader._rewind
    monkeypatch.setattr(gzip._GzipReader, "_rewind", lambda self: rewinds.append(rewind(self)))
    links = {f"link{number}": tar_link(("first", "last")[number % 2]) for number in range(50)}
    received = receive_one(tarred(BOT | {"first": "1", "pad": bytes(200_000)} | links | {"last": "2"}))
    assert files_in(received.folder)["link49"] == b"2"
    assert len(rewinds) < 5


def lying_zip(stated_size):
    data = zipped(BOT | {"data": bytes(1000)})
    return data.replace(struct.pack("<I", 1000), struct.pack("<I", stated_size))


def tar_header(kind, size):
    info = tarfile.TarInfo("data")
    info.type, info.size = kind, size
    return gzip.compress(info.tobuf(tarfile.GNU_FORMAT))


def nested(depth):
    return zipped({"bot.zip": nested(depth - 1)} if depth > 1 else BOT)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty file"),
        (zipped({}), "It is empty"),
        (zipped(BOT)[:-30], "damaged or cut short"),
        (tarred(BOT)[:60], "damaged or cut short"),
        (b"<html>Please log in</html>", "not a zip or tar file"),
        (b"Rar!\x1a\x07\x00", "RAR archive"),
        (zipped(BOT, zipfile.ZIP_BZIP2), "compression method"),
        (zipped(BOT).replace(struct.pack("<HH", 0, 8), struct.pack("<HH", 1, 8)), "password"),
        ({"essay.pdf": ""}, "It holds only essay.pdf. Hand in a zip file"),
        ({"bot.rb": ""}, "Add a file bot.toml"),
        (BOT | {"bot.toml": 'run = ".venv/bin/python bot.py"'}, "virtual environment"),
        ({"bot.ipynb": ""}, "notebook"),
        ({"a.c": "", "b.c": ""}, "not clear how to start it from a.c, b.c"),
        ({"bot.toml": "run = python3 bot.py"}, "bot.toml"),
        (BOT | {"bot.py/x": ""}, "bot.py/x cannot be unpacked"),
        (BOT | {"x" * 300: ""}, "cannot be unpacked"),
        (BOT | {"d/" * 50 + "x": ""}, "nested deeper"),
        (nested(limits.ARCHIVE_NESTING + 1), "archives inside archives"),
        (BOT | dict.fromkeys(map(str, range(limits.SUBMISSION_FILES)), ""), "10,000 files"),
        # These state more than they hold, so they can only be refused before they are unpacked.
        (lying_zip(limits.SUBMISSION_BYTES + 1), "256 MiB"),
        (tar_header(tarfile.REGTYPE, 1 << 40), "larger than the limit"),
        (tar_header(tarfile.GNUTYPE_LONGNAME, 1 << 32), "header that is too long"),
        (lying_zip(10), "data cannot be unpacked"),
        ({"main.c": "", "util.c": ""}, 'build = "cc -O2 -o bot main.c util.c -lm"'),
        ({"Main.java": "", "Util.java": ""}, 'run = "java -cp . Main"'),
        ({"a.c": "", "b.c": "", "Makefile": "all: a b\n"}, 'build = "make"'),
        ({"Cargo.toml": "[package]\nname = 'x'", "src/bin/a.rs": "", "src/bin/b.rs": ""}, "cargo build"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_used_is_explained_and_leaves_nothing_behind(content, words):
    received = receive_one(content)
    assert received.folder is None
    assert words in received.problem
    assert "staging" not in received.problem
    assert not any(Path("staging").iterdir())


def test_a_heap_of_archives_is_refused_alone():
    write({"week/eve.zip": zipped({f"{n}.zip": zipped({}) for n in range(1100)}), "week/ann.py": SOURCE})
    ann, eve = receive("week")
    assert ann.folder
    assert "more archives than the limit of 20" in eve.problem


def test_archives_may_be_nested_up_to_the_limit():
    assert files_in(receive_one(nested(limits.ARCHIVE_NESTING)).folder) == BOT_FILES


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(
    "path", ["../../../out", "a/../../../../out", "..\\..\\..\\out", "C:out", "{here}/out"]
)
def test_an_archive_cannot_write_outside_its_folder(pack, path):
    bad = pack(BOT | {path.format(here=Path.cwd()): "x"})
    write({"entries/ada.zip": bad, "entries/bob.zip": zipped(BOT)})
    ada, bob = receive("entries")
    assert "leads outside" in ada.problem
    assert files_in(bob.folder) == BOT_FILES
    assert not list(Path().rglob("*out"))


@POSIX_ONLY
def test_links_never_lead_outside():
    private = write({"secret": "private"}, "outside").absolute()
    links = {
        "stolen": tar_link(private / "secret"),
        "hard": tar_link(private / "secret", tarfile.LNKTYPE),
        "pipe": tar_link("", tarfile.FIFOTYPE),
        "door": tar_link(private),
        "door/secret": "overwritten",
        "lib/alias.py": tar_link("../bot.py"),
        "lib/twin.py": tar_link("bot.py", tarfile.LNKTYPE),
    }
    received = receive_one(tarred(BOT | links))
    copies = {"door/secret": b"overwritten", "lib/alias.py": SOURCE.encode(), "lib/twin.py": SOURCE.encode()}
    assert files_in(received.folder) == BOT_FILES | copies
    assert "Left out stolen, hard, pipe, door: links" in received.warnings[0]
    assert files_in(private) == {"secret": b"private"}

    (write(BOT, "bob") / "stolen").symlink_to(private / "secret")
    os.mkfifo("bob/pipe")
    assert files_in(receive("bob")[0].folder) == BOT_FILES


def test_a_download_of_too_many_submissions_is_refused_before_any_is_unpacked():
    write(
        {"all.zip": zipped({f"s{n}_1_assignsubmission_file/bot.py": "" for n in range(limits.ENTRANTS + 1)})}
    )
    [received] = receive("all.zip")
    assert "1,001 submissions" in received.problem
    assert not any(Path("staging").iterdir())


@settings(max_examples=60)
@given(st.sampled_from([zipped(BOT), tarred(BOT, ""), nested(2)]), st.data())
def test_a_damaged_archive_gives_a_bot_or_an_explanation(archive, data):
    damaged = bytearray(archive)
    for _ in range(data.draw(st.integers(1, 4))):
        damaged[data.draw(st.integers(0, min(len(archive), 2048) - 1))] = data.draw(st.integers(0, 255))
    write({"ada.zip": bytes(damaged)})
    assert all(bool(entry.folder) != bool(entry.problem) for entry in receive("ada.zip"))
