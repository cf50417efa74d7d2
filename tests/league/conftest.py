import shutil

import pytest

from league_runs import new_league, play


@pytest.fixture(scope="session")
def played_once(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("played"))
        for kind in ("STATE", "CACHE", "DATA"):
            patch.setenv(f"XDG_{kind}_HOME", str(tmp_path_factory.mktemp(kind)))
        new_league("ada", "bob", "cy", "di")
        play(12)
    return folder


@pytest.fixture
def league(played_once):
    """The league L of four, with two runs. It is a copy, so each test also shows that it can be moved."""
    shutil.copytree(played_once, ".", dirs_exist_ok=True)
