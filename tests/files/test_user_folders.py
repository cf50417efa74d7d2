"""Where a user's cache and saved games are kept and searched for."""

import platformdirs

from sphinx_cli.files import user_folders


def test_the_xdg_variables_decide_on_every_system(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "c"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "s"))
    assert user_folders.cache_folder() == tmp_path / "c/sphinx-referee"
    assert user_folders.state_folders() == [tmp_path / "s/sphinx-referee"]


def test_on_macos_the_linux_folder_is_still_searched(monkeypatch, tmp_path):
    monkeypatch.delenv("XDG_STATE_HOME", raising=False)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.setattr(platformdirs, "user_state_path", lambda name, **_: tmp_path / "Library" / name)
    assert user_folders.state_folders() == [
        tmp_path / "Library/sphinx-referee",
        tmp_path / ".local/state/sphinx-referee",
    ]
