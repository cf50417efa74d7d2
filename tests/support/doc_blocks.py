"""The code blocks of a page, so that tests run what a reader would type."""

import re

from support import ROOT


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", (ROOT / page).read_text("utf-8"))
