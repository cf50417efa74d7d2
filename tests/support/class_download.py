"""A class of 40 students, as a learning platform hands over their submissions: each messy in some way.

To try the contest page by hand, run this file. It writes week1.zip and week2.zip to the present folder.
"""

import subprocess
import tempfile
from functools import cache
from pathlib import Path

from archives import tar_link, tarred, under, write, zipped
from support import ROOT

C_SOURCE = (ROOT / "bots/c/bot.c").read_text()
C_BOT = {"bot.c": C_SOURCE, "bot.toml": 'name = "mybot"\nbuild = "cc -o bot bot.c"\nrun = "./bot"\n'}
# It passes the check, and then gives an illegal answer in every real game, whose clock is the league's.
FORFEITER = """\
import sys
for line in sys.stdin:
    word = (line.split() or [""])[0]
    legal = line.partition(" legal ")[2].split()
    if word == "quit":
        break
    if word == "go" and "inc 50" in line:
        print("PRIVATE-STDERR", __file__, file=sys.stderr, flush=True)
        print("info PRIVATE-INFO")
        legal = ["move:+99"]
    answer = {"sphinx": "sphinxok", "isready": "readyok", "go": word == "go" and f"bestmove {legal[0]}"}
    if word in answer:
        print(answer[word], flush=True)
"""

# Who is not in after the first week, and some words of the reason.
BROKEN = {
    "Empty Emil": "empty file",
    "Essay Esra": "essay.pdf",
    "Escape Ed": "leads outside",
    "Master Max": "built-in opponents",
    "Rar Rita": "RAR",
    "Syntax Sam": "SyntaxError",
    "Typo Tara": "bot.c:1",
    "Torch Tom": "no_such_library",
    "Twice Tim": "several bots",
    "Windows Wu": "Windows",
}


@cache
def _program():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["cc", "-O1", "-o", f"{folder}/bot", ROOT / "bots/c/bot.c"], check=True)
        return Path(folder, "bot").read_bytes()


def compiled(author):
    """A bot that needs no build and starts at once. Its notes make it differ from the others'."""
    return {"bot": _program(), "bot.toml": 'name = "mybot"\nrun = "./bot"\n', "notes.txt": f"by {author}"}


def _renamed(files, old, new):
    return {new if name == old else name: content for name, content in files.items()}


def _week1():
    students = {
        "Novák Jan_123456": {"bot.zip": zipped(compiled("Jan"))},
        "Novák Jan_654321": {"bot.zip": zipped(under("mybot", compiled("the other Jan")))},
        "Eve Adams_101": {"bot.zip": zipped(compiled("Jan"))},
        "Mac Maya_102": {"Archive.zip": zipped(under("hw/bot", compiled("Maya")) | {"__MACOSX/._bot": ""})},
        "Notepad Ned_103": {"bot.zip": zipped(_renamed(compiled("Ned"), "bot.toml", "bot.toml.txt"))},
        "Tar Tia_104": {"bot.tar.gz": tarred(compiled("Tia") | {"passwd": tar_link("/etc/passwd")})},
        "Loose Lou_105": compiled("Lou"),
        "Lone Lena_106": {"lena.c": C_SOURCE},
        "Source Sol_107": {"bot.zip": zipped(C_BOT | {"bot": b"\xcf\xfa\xed\xfe\0 from a Mac"})},
        "Forfeit Fay_108": {"bot.py": FORFEITER, "requirements.txt": "numpy\n"},
        "Nested Nia_109": {"final.zip": zipped({"report.pdf": "", "code.zip": zipped(compiled("Nia"))})},
        "李 小龙_110": {"机器人.zip": zipped(compiled("Li"))},
        "=1+1_111": {"bot.zip": zipped(compiled("a joker"))},
        "Empty Emil_112": {"bot.zip": b""},
        "Essay Esra_113": {"essay.pdf": "%PDF"},
        "Escape Ed_114": {"bot.zip": zipped(compiled("Ed") | {"../../../../../escaped": ""})},
        "Master Max_115": {"bot.toml": 'run = "sphinx bot master"'},
        "Rar Rita_116": {"bot.rar": b"Rar!\x1a\x07\x00"},
        "Syntax Sam_117": {"bot.py": "def main(:\n"},
        "Typo Tara_118": {"bot.zip": zipped(C_BOT | {"bot.c": "int main( {"})},
        "Torch Tom_119": {"bot.py": "import no_such_library", "requirements.txt": "no_such_library"},
        "Twice Tim_120": {"bot.zip": zipped(under("a", C_BOT) | under("b", C_BOT))},
        "Windows Wu_121": {"bot.zip": zipped({"bot.exe": b"MZ\x90\0", "bot.toml": 'run = "./bot.exe"'})},
    }
    plain = range(len(students), 40)
    return students | {f"Student {n}_{200 + n}": {"bot.zip": zipped(compiled(n))} for n in plain}


def _week2():
    """The platform gives all submissions again. Two are repaired, one is now broken, and one is late."""
    return _week1() | {
        "Forfeit Fay_108": {"bot.zip": zipped(compiled("Fay"))},
        "Syntax Sam_117": {"bot.zip": zipped(compiled("Sam"))},
        "Mac Maya_102": {"bot.py": "raise SystemExit(3)"},
        "Tar Tia_104": {"same.zip": zipped(under("again", compiled("Tia")))},
        "Aaron Late_99": {"bot.zip": zipped(compiled("Aaron"))},
    }


def write_downloads(folder="."):
    for name, students in (("week1.zip", _week1()), ("week2.zip", _week2())):
        files = {}
        for student, uploads in students.items():
            files |= under(f"{student}_assignsubmission_file", uploads)
        write({name: zipped(files)}, folder)


if __name__ == "__main__":
    write_downloads()
