"""Every link in the manual leads to a file that exists, and to a heading that it has."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = [page for folder in (".", "docs", "examples") for page in (SOURCE / folder).glob("*.md")]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings}


def broken_links(page):
    for link in re.findall(r'(?:\]\(|src=")([^)":]+)[)"]', prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.relative_to(SOURCE)}: {link} leads nowhere"


sys.exit("\n".join(fault for page in PAGES for fault in broken_links(page)) or None)
