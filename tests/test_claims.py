"""The page of claims lists every statement of the notebooks, and no number is ambiguous."""

import json
import re
from collections import Counter

from tools.notebook import ROOT

KINDS = "Theorem|Lemma|Proposition|Corollary"
NUMBERED = rf"(?:{KINDS}) \d+(?:\.\d+)?"


def prose(path):
    cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
    return "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")


NOTEBOOKS = {
    path.relative_to(ROOT).as_posix(): prose(path)
    for path in sorted((ROOT / "nbs").rglob("*.ipynb"))
    if ".ipynb_checkpoints" not in path.parts
}
STATEMENTS = [
    (label, notebook)
    for notebook, text in NOTEBOOKS.items()
    for label in re.findall(rf"^(?:> )?\*\*({NUMBERED}|{KINDS})\b", text, re.MULTILINE)
]


def test_statements_are_numbered_through_their_chapters():
    assert [each for each in STATEMENTS if not re.fullmatch(r"\w+ \d+\.\d+", each[0])] == []
    counts = Counter(label.split()[-1] for label, _ in STATEMENTS)
    assert [number for number, count in counts.items() if count > 1] == []


def test_claims_list_every_statement_with_its_notebook():
    page = (ROOT / "docs" / "claims.md").read_text(encoding="utf-8")
    listed = {
        (label, notebook)
        for label, rest in re.findall(rf"^\| ({NUMBERED})\. (.*)", page, re.MULTILINE)
        for notebook in re.findall(r"\]\(\.\./(nbs/[^)#]+)", rest)
    }
    assert listed
    assert listed == set(STATEMENTS)


def test_every_mention_names_a_statement():
    pages = {str(path): path.read_text(encoding="utf-8") for path in (ROOT / "docs").rglob("*.md")}
    labels = {label for label, _ in STATEMENTS}
    unknown = [
        (mention, name)
        for name, text in (NOTEBOOKS | pages).items()
        for mention in re.findall(rf"\b{NUMBERED}", text, re.IGNORECASE)
        if mention.capitalize() not in labels
    ]
    assert unknown == []
