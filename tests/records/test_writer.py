"""One runner writes a log, and notices when another program does."""

import shutil
from pathlib import Path

import pytest

from sphinx_cli.errors import InputError, SphinxError
from sphinx_cli.records.writer import RunWriter
from support import ROOT
from tools_needed import POSIX_ONLY

SAMPLES = ROOT / "tests/samples"


def save_as_an_editor_does(log):
    shutil.copy(log, "draft")
    Path("draft").replace(log)


@POSIX_ONLY
@pytest.mark.parametrize("meddle", [save_as_an_editor_does, Path.unlink, lambda log: log.write_bytes(b"")])
def test_a_log_that_is_replaced_deleted_or_emptied_stops_its_writer(meddle):
    shutil.copytree(SAMPLES / "format-1-unfinished/run", "run")
    with RunWriter(Path("run")) as writer:
        meddle(Path("run/games.jsonl"))
        for write in (lambda: writer.append(b"{}\n"), lambda: writer.finish(12)):
            with pytest.raises(SphinxError, match=r"games\.jsonl was .* during the run"):
                write()


def test_a_run_has_one_writer_at_a_time():
    shutil.copytree(SAMPLES / "format-1-unfinished/run", "run")
    with RunWriter(Path("run")), pytest.raises(InputError, match="in use by another runner"):
        RunWriter(Path("run"))
    with RunWriter(Path("run")):
        pass
