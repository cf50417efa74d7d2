"""`random`: any legal action, each as likely as the next."""

from sphinx_cli.kit import View, run


def choose(view: View) -> str:
    """Return a random legal action, which is the same whenever the seed and the question are."""
    return view.rng().choice(view.legal)


def main() -> None:
    """Play over the protocol."""
    run(choose, name="random")
