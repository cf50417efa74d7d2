"""`random`: any legal action, each as likely as the next."""

from sphinx_cli.game.view import View
from sphinx_cli.kit.bot_loop import run


def choose(view: View) -> str:
    return view.rng().choice(view.legal)


def main() -> None:
    run(choose, name="random")
