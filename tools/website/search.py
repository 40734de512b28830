"""Finish Quarto's search index."""

import html
import json
import re
from pathlib import Path

FORMULA = re.compile(r"\\\((.+?)\\\)|(?<!\\)\\\[(.+?)\\\]", re.DOTALL)


def finish_index(site: Path, symbols: dict[str, str]) -> None:
    """Put `symbols` in place of LaTeX, and write a copy that a page opened from disk can load."""

    def plain(match: re.Match[str]) -> str:
        latex = " ".join(html.unescape(match[1] or match[2]).split())
        return html.escape(symbols.get(latex, ""), quote=False)

    entries = json.loads((site / "search.json").read_text(encoding="utf-8"))
    for entry in entries:
        for key in ("title", "section", "text"):
            entry[key] = FORMULA.sub(plain, entry[key])
    index = json.dumps(entries)
    (site / "search.json").write_text(index, encoding="utf-8")
    (site / "search.js").write_text(f"window.searchIndex = {index};\n", encoding="utf-8")
