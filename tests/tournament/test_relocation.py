"""A run finds its bots again after their project has been moved."""

import os
from pathlib import Path

from attrs import evolve

from in_process import invoke
from mocks import bot_folder, cut_log, untimed
from sphinx_cli.records.folder import RunFolder
from sphinx_cli.tournament.changes import as_it_is_today
from sphinx_cli.tournament.relocation import relocated
from support import ROOT

SAMPLES = ROOT / "tests/samples"


def test_a_project_that_was_moved_whole_resumes_from_anywhere():
    bot_folder("old/student")
    flags = ["--games", 4, "--max-rounds", 2, "-j", 1, "--out", "runs/a"]
    invoke("match", "student", "student/bot.py", *flags, cwd="old")
    unbroken = untimed("old/runs/a")
    cut_log("old/runs/a", keep=1)
    Path("deeper").mkdir()
    Path("old").rename("deeper/new name")
    assert "Warning" not in invoke("resume", "deeper/new name/runs/a").stderr
    assert untimed("deeper/new name/runs/a") == unbroken


def test_only_paths_that_have_moved_are_changed(tmp_path):
    root = tmp_path.resolve().as_posix()
    for folder in ("b/project/runs/1", "b/project/ada", "a/tools", "b/tools"):
        Path(folder).mkdir(parents=True)

    def run_in(project):
        run = RunFolder(SAMPLES / "format-1/run").run
        bot = evolve(
            run.bots[0],
            folder=f"{root}/{project}/ada",
            command=(f"{root}/a/tools", f"{root}/{project}/ada/not-built", f"--net={root}/{project}/net"),
            env={"PYTHONPATH": f"/lib{os.pathsep}{root}/{project}", "OTHER": f"{root}/a/project-2"},
        )
        return evolve(run, bots=(bot,), hidden=(f"{root}/{project}/runs/1",))

    moved = relocated(run_in("a/project"), Path("b/project/runs/1"))
    assert moved.bots == run_in("b/project").bots
    assert moved.hidden[-1] == f"{root}/b/project/runs/1"


def test_a_project_that_came_from_windows_is_found(tmp_path):
    bot_folder("ada")
    run = RunFolder(SAMPLES / "format-1/run").run
    bot = evolve(
        run.bots[0], command=(r"Q:\Python\python.exe", r"Q:\me\cup\ada\bot.py"), folder="Q:/me/cup/ada"
    )
    run = relocated(
        evolve(run, bots=(evolve(bot, builtin=None, files={}),), hidden=("Q:/me/cup/run",)), Path("run")
    )
    (found,) = run.bots
    assert found.folder == (tmp_path / "ada").resolve().as_posix()
    assert found.command == (bot.command[0], f"{found.folder}/bot.py")
    (started,) = as_it_is_today(run, Path("run"), False, 0)[0].bots
    assert Path(started.command[0]).is_file()
