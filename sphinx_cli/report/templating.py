"""Sets up the templates of the pages, with the filters and constants that they use."""

import html
import re

import jinja2
from markupsafe import Markup

from sphinx_cli import __version__
from sphinx_cli.game.events import FORFEIT_REASONS
from sphinx_cli.narration import analysis, standings
from sphinx_cli.report.catalogue import FORFEITS_SHOWN
from sphinx_cli.report.privacy import Censor
from sphinx_cli.text import plural

CROSS_TABLE_BOTS = 60  # the cross-table shows only the best of a larger field


def templates(censor: Censor, **values: object) -> jinja2.Environment:
    """Return the templates, in which `values` are global. Any text of a user needs the filter `public`."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(public=censor, with_code=with_code, plural=plural, number="{:,}".format)
    environment.globals.update(
        values,
        words=standings,
        analysis_words=analysis,
        version=__version__,
        FORFEIT_REASONS=FORFEIT_REASONS,
        FORFEITS_SHOWN=FORFEITS_SHOWN,
        CROSS_TABLE_BOTS=CROSS_TABLE_BOTS,
    )
    return environment


def with_code(message: str) -> Markup:
    """Return a message as HTML, with the parts between backticks set as code. dom.js does the same."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", html.escape(message)))
