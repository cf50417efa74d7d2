"""Runs the command in the test's own process, which saves the start of a Python. Its bots are still real."""

from contextlib import chdir

from click.testing import CliRunner

from sphinx_cli import cli


def invoke(*args, cwd=".", expect=0, env=None):
    """Run the command to its end, as `support.sphinx` does, and return its `stdout` and `stderr`."""
    with chdir(cwd):
        done = CliRunner().invoke(cli.sphinx, list(map(str, args)), env=env, catch_exceptions=False)
    assert done.exit_code == expect, f"exit {done.exit_code}\n{done.output}"
    return done
