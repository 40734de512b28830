"""Mentions become links to the very place, on a small book of pages as Quarto renders them."""

from pathlib import Path

import lxml.html
import pytest

from tools.website import downloads, search
from tools.website.book import Page, notebook_page
from tools.website.definitions import Module
from tools.website.documents import Document, text_of
from tools.website.finish import cross_link
from tools.website.links import Links

PAIRS, STRESS = Path("nbs/1_a/01_pairs.ipynb"), Path("nbs/1_a/02_stress.ipynb")
MODULE = Module(Path("mdmissing/a/pairs.py"), PAIRS, {"LIMIT": 7, "pair_up": 12, "Fill": 20})
BOOK = {
    notebook_page(PAIRS): """
        <blockquote><p><strong>Lemma 1.2.</strong> Pairs pull.</p></blockquote>
        <blockquote><p><strong>Theorem 1.1 (ours).</strong> It converges.</p></blockquote>
        <section id="rules"><h2>Rules</h2><p>Rules (2.1) and (2.2) are <code>"near"</code>.</p>
        <p><span class="formula formula-block">x \\tag{2.1}</span></p></section>
        <div class="cell" data-exports="true"><pre><code class="sourceCode"><span>@cache</span>
<span>def pair_up(): ...</span></code></pre></div>""",
    notebook_page(STRESS): "",
    notebook_page(Path("nbs/2_b/01_other.ipynb")): "",
    Page(Path("docs/guide.md"), "manual/guide.html"): "",
    Page(Path("docs/sources/map.md"), "manual/sources/map.html"): "",
    Page(Path("_docs/api/Fill.html"), "api/Fill.html"): """
        <p><span id="mdmissing.Fill"></span>
        <a class="home" href="repository:../../nbs/1_a/01_pairs.ipynb">Its notebook</a></p>
        <dl><dt><span id="mdmissing.Fill.rule" class="field"><code>rule</code></span></dt>
        <dd>How to pick.</dd>
        <dt><span id="mdmissing.Fill.report_" class="field"><code>report_</code></span></dt>
        <dd>Errors.</dd></dl>""",
    Page(Path("_docs/api/Other.html"), "api/Other.html"): """
        <p><span id="mdmissing.Other"></span></p>
        <dl><dt><span id="mdmissing.Other.rule" class="field"><code>rule</code></span></dt></dl>
        <section id="mdmissing.Other.summary"><h2>summary</h2>
        <dl><dt><span id="mdmissing.Other.summary.column" class="field"></span></dt></dl>
        </section>""",
}
TO_PAIRS = '<a href="repository:01_pairs.ipynb">{}</a>'
ROW = (
    "<table><tbody><tr><td>{}</td>"
    '<td><a href="repository:../../nbs/1_a/01_pairs.ipynb">Pairs</a></td></tr></tbody></table>'
)


def build(name, html):
    """Return the page whose file is `name`, with `html` added to it and the book linked."""
    documents = []
    for page, body in BOOK.items():
        added = f'<div id="added">{html}</div>' if page.source.stem.endswith(name) else ""
        tree = lxml.html.document_fromstring(f"<main>{body}{added}</main>")
        documents.append(Document(page, tree))
    cross_link(documents, documents, [MODULE], Links(Path("/nowhere"), list(BOOK)))
    return next(document for document in documents if document.page.source.stem.endswith(name))


def targets(name, html):
    document = build(name, html)
    links = document.select("#added a")
    return {text_of(link): document.target(link) or link.get("href") for link in links}


@pytest.mark.parametrize(
    ("page", "html", "text", "target"),
    [
        ("stress", TO_PAIRS.format("Lemma 1.2"), "Lemma 1.2", "1_a/pairs.html#lemma-1-2"),
        ("stress", TO_PAIRS.format("Lemma 1.9"), "Lemma 1.9", "1_a/pairs.html#lemma-1-9"),
        ("stress", "By (2.1).", "(2.1)", "1_a/pairs.html#formula-2-1"),
        ("other", "By theorem 1.1.", "theorem 1.1", "1_a/pairs.html#theorem-1-1"),
        ("other", "<code>pair_up</code>", "pair_up", "1_a/pairs.html#def-pair_up"),
        ("guide", "<code>pairs.LIMIT</code>", "pairs.LIMIT", f"source/{MODULE.file}.html#L-7"),
        ("guide", "<code>Fill(3)</code>", "Fill(3)", "api/Fill.html#mdmissing.Fill"),
        ("guide", "<code>report_</code>", "report_", "api/Fill.html#mdmissing.Fill.report_"),
        (
            "guide",
            "<code>Fill</code><code>rule</code>",
            "rule",
            "api/Fill.html#mdmissing.Fill.rule",
        ),
    ],
)
def test_a_mention_in_prose(page, html, text, target):
    assert targets(page, f"<p>{html}</p>")[text] == target


@pytest.mark.parametrize(
    ("page", "html"),
    [
        ("stress", "<p>By (2.2).</p>"),  # It is mentioned, but nowhere written out.
        ("guide", "<p>The error is 3.0 (2.1).</p>"),
        ("other", "<p>By theorem 1.12.</p>"),
        ("other", "<pre><code>Fill</code></pre><h2><code>Fill</code></h2>"),
        ("guide", "<p><code>rule</code></p>"),  # An everyday word, and no owner is in sight.
    ],
)
def test_what_is_ambiguous_or_literal_stays_text(page, html):
    assert targets(page, html) == {}


def section(text):
    return f"<section><h2>A</h2>{text}</section>"


FILL, OTHER = "<code>Fill</code>", "<code>Other</code>"


@pytest.mark.parametrize(
    ("html", "name", "owner"),
    [
        ("<p>{Fill}</p><p>{Other} in passing</p><p>{name}</p>", "rule", "Fill"),
        ("<p>{Fill}</p><p>{name} of {Other}</p>", "rule", "Other"),
        ("<p>{Fill}</p>" + section("<p>{Other}</p><p>{name}</p>"), "rule", "Other"),
        ("<p>{Fill}</p>" + section("<p>{Other}</p>") + section("<p>{name}</p>"), "rule", "Fill"),
        ("<p>{Other}</p><p>{name}</p>", "column", "Other.summary"),
        ("<p>{Fill}</p><p>{Other}</p><p>{name}</p>", "column", None),
        ("<p>{Other} has {name}</p>", "summary", "Other"),
        ("<p>{Other} is like R’s {name}</p>", "summary", None),
        (
            "<p>{Other}</p><table><thead><tr><th>In mice</th></tr></thead>"
            "<tbody><tr><td>{name}</td></tr></tbody></table>",
            "summary",
            None,
        ),
    ],
)
def test_a_shared_name_leads_to_the_class_under_discussion_or_nowhere(html, name, owner):
    found = targets("guide", html.format(Fill=FILL, Other=OTHER, name=f"<code>{name}</code>"))
    anchor = found[name].partition("#")[2] if name in found else None
    assert anchor == (owner and f"mdmissing.{owner}.{name}")


def test_linking_keeps_the_text():
    html = "<p>See theorem 1.1, <em>then</em> <code>Fill</code> and Theorem 1.1 or lemma 7.</p>"
    (added,) = build("guide", html).select("#added")
    assert text_of(added) == "See theorem 1.1, then Fill and Theorem 1.1 or lemma 7."
    assert len(added.findall(".//a")) == 3


@pytest.mark.parametrize(
    ("cell", "anchor"),
    [
        ("Theorem 1.1", "#theorem-1-1"),
        ("(2.1), (2.2)", "#formula-2-1"),
        ("<code>pairs.pair_up</code>", "#def-pair_up"),
        ("The opening", ""),
    ],
)
def test_a_row_of_a_source_map(cell, anchor):
    assert targets("map", ROW.format(cell))["Pairs"] == f"1_a/pairs.html{anchor}"


def test_a_choice_in_the_reference_leads_to_its_rule():
    html = '<dl><dt><code>rule</code></dt><dd><code>"near"</code></dd></dl>'
    assert targets("Fill", html) == {'"near"': "1_a/pairs.html#option-near"}


def test_a_definition_is_marked_at_its_own_line():
    assert text_of(build("pairs", "").anchors["def-pair_up"].getparent()) == "def pair_up(): ..."


def test_the_search_index_opens_at_sections_and_keeps_markup_as_text():
    html = '<section id="a"><h2>A</h2>&lt;b&gt; <section id="b"><h3>B</h3>Inner</section></section>'
    found = {entry["href"]: entry["text"] for entry in search.entries(build("guide", html))}
    assert (found["manual/guide.html#a"], found["manual/guide.html#b"]) == ("&lt;b&gt;", "Inner")


@pytest.mark.parametrize(
    ("address", "first"),
    [("", "pip"), ("https://example.org/a", "git clone https://example.org/a mdmissing && cd")],
)
def test_the_install_command_names_the_repository_once_it_has_an_address(address, first):
    page = build(
        "guide", '<section id="install"><pre><code><span>pip</span></code></pre></section>'
    )
    downloads.name_repository(page, address)
    lines = page.select("#install")[0].text_content().splitlines()
    assert lines[0].startswith(first) and lines[-1] == "pip"
