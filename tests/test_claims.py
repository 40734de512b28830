"""The claims, the source maps and the bibliography agree with the notebooks."""

import json
import re
from collections import Counter
from functools import cache

from tools import ROOT
from tools.website.definitions import read_modules
from tools.website.links import heading_id
from tools.website.names import Names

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


@cache
def sections(notebook):
    """Return a notebook's text and code under each heading, subsections included, by anchor."""
    cells = json.loads((ROOT / notebook).read_text(encoding="utf-8"))["cells"]
    found, open_sections = {"": ""}, {0: ""}
    for cell in cells:
        for line in "".join(cell["source"]).splitlines():
            if cell["cell_type"] == "markdown" and (heading := re.match(r"(#+) (.+)", line)):
                level, anchor = len(heading[1]), heading_id(heading[2].replace(" ", "-"))
                open_sections = {k: v for k, v in open_sections.items() if k < level}
                open_sections[level] = anchor
            for anchor in open_sections.values():
                found[anchor] = found.get(anchor, "") + line + "\n"
    return found


def rows_of_the_maps():
    for page in sorted((ROOT / "docs" / "sources").glob("*.md")):
        before_errata = page.read_text(encoding="utf-8").partition("\n## Errata")[0]
        yield from re.findall(r"^\|.*\.ipynb.*", before_errata, re.MULTILINE)


def numbers(kind, text):
    """Return the numbers after "figure" or the like, from "Figures 2.1, 2.2" or "2.3 to 2.5"."""
    lists = re.findall(rf"\b{kind}s? (\(?\d[\d.()]*(?:(?:,| and| to) \d[\d.]*)*)", text, re.I)
    return {number for listed in lists for number in re.findall(r"\d+(?:\.\d+)?", listed)}


def faults_of(row, known):
    source = row.split("|")[1]
    notebook, anchor = re.search(r"\(\.\./\.\./(nbs/[^)#]+)#?([^)]*)\)", row).groups()
    text = sections(notebook).get(anchor)
    if text is None:
        yield f"no section {anchor}"
        return
    names = re.findall(r"`(\w+(?:\.\w+)+)`", row)
    for name in names:
        if not (known.candidates(name, None) or name in {each.name for each in known.modules}):
            yield f"nothing is called {name}"
    for number in numbers("formula", source) | set(re.findall(r"\((\d\.\d+)\)", source)):
        _, tag, below = text.partition(rf"\tag{{{number}}}")
        if not tag:
            yield f"formula {number} is not written out"
        elif names and not re.search(rf"^(def|class) {names[0].split('.')[-1]}\b", below, re.M):
            yield f"formula {number} is not above {names[0]}"
    for kind in ["definition", "figure", "table", "theorem"]:
        for number in numbers(kind, source) - numbers(kind, NOTEBOOKS[notebook]):
            yield f"{kind} {number} is not mentioned"


def test_every_row_of_the_source_maps_leads_to_what_it_names():
    rows, known = list(rows_of_the_maps()), Names([], read_modules(ROOT), None)
    assert len(rows) > 100
    faults = [f"{fault}: {row[:70]}" for row in rows for fault in faults_of(row, known)]
    assert not faults, "\n".join(faults)


def citations(text):
    """Return the authors and the year, from "Kim and Gu (2004)" or "(Kish, 1965)"."""
    name = r"[A-Z][^\W\d]+"
    authors = rf"((?:(?:{name}, )*{name} and )?{name})(?: et al\.| and others|'s(?: \w+)?)?"
    return re.findall(rf"\b{authors}(?: \(|, )((?:19|20)\d\d)[,;)]", " ".join(text.split()))


def test_the_bibliography_lists_each_citation_and_nothing_else():
    page = (ROOT / "docs" / "bibliography.md").read_text(encoding="utf-8")
    entries = re.findall(r"^- (.+?) \(([\d, ]+)\)\.", page, re.MULTILINE)

    def is_listed(authors, year):
        names = re.split(", | and ", authors)
        return any(year in years and all(n in listed for n in names) for listed, years in entries)

    cited = {citation for text in NOTEBOOKS.values() for citation in citations(text)}
    assert {("Kim and Gu", "2004"), ("Rubin", "1987"), ("Chang", "2020")} <= cited
    assert [citation for citation in cited if not is_listed(*citation)] == []
    book = " ".join(NOTEBOOKS.values())
    assert [authors for authors, _ in entries if authors.split(",")[0] not in book] == []
