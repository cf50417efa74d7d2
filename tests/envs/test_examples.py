"""The examples of docs/environments.md, and the worked example's bot."""

import json
import re
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest

from doc_blocks import blocks
from support import ROOT, sphinx


def forfeits_against_greedy(bot):
    flags = ["--games", 2, "--max-rounds", 3, "--no-clock", "-j1", "--json"]
    result = json.loads(sphinx("match", bot, "greedy", *flags).stdout)
    assert result["games"] == 2
    return sum(row["forfeits"] for row in result["standings"])


def test_the_examples_of_the_page_run(capsys):
    batch, bot, *adapters, _openspiel = blocks("docs/environments.md", "python")
    for example in (batch, *adapters):
        Path("example.py").write_text(example, "utf-8")
        runpy.run_path("example.py")
    assert re.fullmatch(r"lost \d{3} games\n", capsys.readouterr().out)
    Path("policy.py").write_text(bot, "utf-8")
    assert forfeits_against_greedy("policy.py") == 0


@pytest.mark.heavy
def test_the_learner_plays_legally_with_untrained_weights():
    shutil.copytree(ROOT / "bots/learner", "learner")
    np.savez("learner/weights.npz", **runpy.run_path("learner/network.py")["new_weights"](seed=1))
    assert forfeits_against_greedy("learner") == 0
