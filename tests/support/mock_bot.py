"""A bot that misbehaves on request: `mock_bot.py HABIT [ARGUMENT]`. Otherwise it plays at random."""

import os
import signal
import sys
import time
from zlib import crc32

habit, argument = [*sys.argv[1:], "", ""][:2]
games = questions = 0
seed = b""
IS_WINDOWS = os.name == "nt"


def say(data):
    while data:
        data = data[os.write(1, data) :]


def note(text):
    with open(argument, "a", encoding="utf-8") as file:  # noqa: PTH123
        file.write(f"{text}\n")


def forever(work=lambda: time.sleep(60)):
    while True:
        work()


def detach(code, keep_environment=True):
    """Run Python code as a daemon: in a session of its own, and with a parent that has exited."""
    command = [sys.executable, "-I", "-S", "-c", code]
    if IS_WINDOWS:
        import subprocess

        middle = f"import subprocess; print(subprocess.Popen({command}, stdout=-3, creationflags=8).pid)"
        note(int(subprocess.check_output([*command[:-1], middle])))
    elif (middle := os.fork()) == 0:
        os.setsid()
        if (daemon := os.fork()) == 0:
            os.execve(command[0], command, os.environ if keep_environment else {})
        note(daemon)
        os._exit(0)
    else:
        os.waitpid(middle, 0)


def leave_children():
    """Start a child that keeps the bot's stdout open, and a daemon."""
    command = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(600)"]
    if IS_WINDOWS:
        import subprocess

        note(subprocess.Popen(command, stdout=1).pid)
    else:
        note(os.spawnv(os.P_NOWAIT, command[0], command))
    detach(command[-1])


def misbehave(action):
    """The answer to a question, if there is to be one."""
    plain = b"bestmove %s\n" % action
    match habit:
        case "crash":
            print("the last words", file=sys.stderr)
            sys.exit(3)
        case "crash-leaving-children":
            leave_children()
            os._exit(4)
        case "segfault" if IS_WINDOWS:
            os._exit(0xC0000005 - (1 << 32))  # the status of an access violation, which ctypes would catch
        case "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "close-stdout":
            os.close(1)
            forever()
        case "close-stdin":
            os.close(0)
            say(plain)
            forever()
        case "stop-itself" if IS_WINDOWS:
            forever()
        case "stop-itself":
            os.kill(os.getpid(), signal.SIGSTOP)
        case "silent":
            return b""
        case "spin":
            forever(lambda: None)
        case "never-reads":
            say(plain)
            forever()
        case "only-info":
            forever(lambda: say(b"info string thinking\n" * 100))
        case "no-newline":
            return plain.strip()
        case "late-in-seat-1" if b" seat 1 " in seed:
            time.sleep(float(argument))
        case "endless-line":
            forever(lambda: say(b"x" * 10_000))
        case "illegal":
            print("about to cheat", file=sys.stderr, flush=True)
            return b"bestmove move:+99 \x1b[2J\n"
        case "no-action":
            return b"bestmove\n"
        case "twice":
            return plain * 2
        case "resign":
            return b"bestmove resign\n"
        case "fill-stderr" if questions == 1:
            sys.stderr.write("noise " * 200_000 + "the end\n")
            sys.stderr.flush()
        case "messy":
            return b"debug \xff\xfe\r\n\r\n\xef\xbb\xbf \tBestMove\t %s  ponder x\r\n" % action.upper()
        case "background-jobs":
            for _ in range(3):
                os.system("true &")
            with open(f"/proc/{os.getppid()}/task/{os.getppid()}/children") as siblings:  # noqa: PTH123
                note(len(siblings.read().split()))
        case "hog-by-proxy":
            hoard = "import time; hoard = b'x' * (200 << 20); time.sleep(60)"
            # Only Linux and Windows can tell whose daemon it is once its environment is cleared.
            detach(hoard, keep_environment=sys.platform != "linux" or "SPHINX_PORTABLE_POSIX" in os.environ)
            forever()
        case "share-memory" if questions == 1:
            hoard = b"x" * (40 << 20)
            for _ in range(3):
                if os.fork() == 0:
                    forever(lambda: time.sleep(len(hoard)))
            time.sleep(0.3)
        case "spacious":
            return b"bestmove%s%s\n" % (b" " * 5000, action)
        case "in-pieces":
            say(plain[:5])
            time.sleep(0.002)
            return plain[5:]
        case "chatty":
            return b"info string \x1b[31m<b>%d</b>\n%s" % (questions, plain)
        case "too-chatty":
            return b"info string %s\n%s" % (b"y" * 30_000, plain)
        case "hog":
            hoard = [b"x" * (1 << 20) for _ in range(200)]
            forever(lambda: time.sleep(len(hoard)))
        case "fork-many":
            for _ in range(300):
                if os.fork() == 0:
                    forever()
            forever()
        case "think-long":
            leave_children()
            note(os.getpid())
            forever()
        case "stall-once" if questions == 1:
            note(os.getpid())
            with open(argument) as games_begun:  # noqa: PTH123
                if int(games_begun.readline()) == os.getpid():
                    forever()
        case "think":
            time.sleep(float(argument))
        case "pause-referee" if questions == 1:
            os.kill(os.getppid(), signal.SIGSTOP)
            say(plain)
            time.sleep(float(argument))
            os.kill(os.getppid(), signal.SIGCONT)
            return b""
        case "kill-referee" if not os.path.exists(argument):
            note("killed")
            os.kill(os.getppid(), signal.SIGTERM if IS_WINDOWS else signal.SIGKILL)
            forever()
    return plain


if habit == "dead-on-arrival":
    sys.exit("ImportError: no module named brain")
if habit == "slow-start":
    time.sleep(float(argument))
if habit == "ignore-quit":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note(os.getpid())
    leave_children()

for line in sys.stdin.buffer:
    words = line.split()
    if habit == "record":
        note(f"{os.getpid()} {line.decode().strip()}")
    match words[0]:
        case b"sphinx":
            if habit == "show-surroundings":
                note([sys.argv, os.getcwd(), dict(os.environ)])  # noqa: PTH109
            say(b"id name \x1b[31m<i>mock\noption name Depth type spin default 2 min 1 max 9\n")
            say({"no-sphinxok": b"", "chess": b"uciok\n"}.get(habit, b"sphinxok\n"))
        case b"newgame":
            games, questions, seed = games + 1, 0, line
            if habit == "crash-at-newgame" and games == (2 if argument == "2" else 1):
                sys.exit(5)
            if habit == "count-games":
                note(line.decode().strip())
        case b"isready" if habit != "no-readyok":
            say(b"readyok\n")
        case b"go":
            questions += 1
            legal = words[words.index(b"legal") + 1 :]
            say(misbehave(legal[crc32(b"%d %s" % (questions, seed)) % len(legal)]))
        case b"gameover" if habit == "one-game":
            break
        case b"gameover" if habit == "talk-between-games":
            say(b"bestmove pass\ngood game\n" + b"z" * 100_000 + b"\n")
        case b"quit":
            break

if habit == "ignore-quit":
    forever()
