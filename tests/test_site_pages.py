"""The website's pages, as they stand before Quarto renders them."""

import base64
import json
import re

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from tools import ROOT
from tools.website import api, book
from tools.website.docstrings import to_markdown
from tools.website.links import Links
from tools.website.search import finish_index

FILES = [
    "nbs/index.ipynb",
    "nbs/tour.ipynb",
    "nbs/1_imputation/00_overview.ipynb",
    "nbs/1_imputation/02_local.ipynb",
    "nbs/5_hierarchy/01_vote.ipynb",
    "nbs/6_new/01_idea.ipynb",
    "nbs/0_foundations/01_tables.ipynb",
    "docs/limits.md",
    "docs/performance.md",
    "docs/performance/ecoc.md",
    "docs/contributing.md",
    "docs/sources/thesis.md",
    "CHANGELOG.md",
]


def write_notebook(path, *cells):
    title = new_markdown_cell("# Title\n\n> A summary\n> in two lines.")
    nbformat.write(new_notebook(cells=[title, *cells]), path)


@pytest.fixture
def root(tmp_path):
    for name in [*FILES, "tests/test_a.py", "docs/site/stale.md"]:
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".ipynb":
            write_notebook(path)
        else:
            path.write_text("# Title\n")
    (tmp_path / "README.md").write_text("[a](docs/limits.md) [b](docs/performance.md#top)")
    return tmp_path


def pages_of(root):
    return book.flatten(book.contents(root))


def test_pages_are_found_in_reading_order(root):
    assert [page.source.as_posix() for page in pages_of(root)] == FILES


def test_two_notebooks_cannot_share_an_address(root):
    write_notebook(root / "nbs/1_imputation/03_local.ipynb")
    with pytest.raises(ValueError, match="would both be imputation/local.html"):
        Links(root, pages_of(root))


def test_export_cells_are_hidden_and_the_rest_is_shown_with_outputs(root):
    picture = {"image/png": base64.b64encode(b"picture").decode(), "text/plain": "<Figure>"}
    outputs = [new_output("stream", text="printed"), new_output("display_data", picture)]
    path = root / "nbs/1_imputation/02_local.ipynb"
    write_notebook(
        path,
        new_code_cell("#| default_exp imputation.local"),
        new_code_cell("#| export\nplumbing = 1"),
        new_code_cell("#| exports\nderived = 2"),
        new_code_cell("example = 3", outputs=outputs),
    )
    page = book.notebook_page(root, path)
    assert (page.title, page.summary) == ("Title", "A summary in two lines.")
    assert page.module == "mdmissing.imputation.local"
    assert page.figures == {"local-1.png": b"picture"}
    assert all(text in page.body for text in ["derived", "example", "printed", "local-1.png"])
    assert not any(text in page.body for text in ["plumbing", "#|", "<Figure>"])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("00_overview.ipynb", "overview.html"),
        ("../tour.ipynb#Two-forms,-one-rule", "../tour.html#two-forms-one-rule"),
        ("#The-step", "#the-step"),
        ("../5_hierarchy/", "../hierarchy/vote.html"),
        ("../../docs/performance/ecoc.md#speed", "../manual/performance/ecoc.html#speed"),
        ("../../README.md", "../index.html"),
        ("../../tests/test_a.py#L1", "../source/tests/test_a.py.html#L-1"),
        ("https://example.org/a_(b).md", "https://example.org/a_(b).md"),
        ("01_overview.ipynb", "missing:01_overview.ipynb"),
        ("overview.html", "missing:overview.html"),
    ],
)
def test_links_of_the_repository_become_those_of_the_site(root, written, expected):
    pages = pages_of(root)
    text = "See [$x$ and `y`]({0}).\n\n[name]: {0}\n"
    assert Links(root, pages).rewrite(pages[3], text.format(written)) == text.format(expected)


def test_code_and_formulas_are_not_taken_for_links(root):
    pages = pages_of(root)
    text = "`f[i](x)`, $E[f](x)$,\n\n$$\nE[f](x)\n$$\n\n```python\nf[i](x)\n\nf[j](x)\n```\n"
    assert Links(root, pages).rewrite(pages[0], text) == text


def test_a_linked_file_gets_a_listing(root):
    pages = pages_of(root)
    links = Links(root, pages)
    links.rewrite(pages[0], "[test](../tests/test_a.py)")
    links.write_files(root / "out")
    assert 'id="L-1"' in (root / "out/source/tests/test_a.py.html").read_text()


def test_numpydoc_sections_and_examples():
    markdown = to_markdown(
        """Add up.

        Parameters
        ----------
        kind : {"a", "b"}
            First line,
            second line.

        Examples
        --------
        >>> add([1])
        1

        That is all.
        """
    )
    assert '`kind` [\\{\\"a\\", \\"b\\"\\}]{.kind}\n:   First line,\n    second line.' in markdown
    assert markdown.endswith("```python\n>>> add([1])\n1\n```\n\nThat is all.")
    assert "---" not in markdown


def test_the_reference_has_signatures_inherited_methods_and_notebooks():
    pages = book.flatten(api.reference(pages_of(ROOT)).entries)
    (page,) = [page for page in pages if page.title == "LocalImputer"]
    assert "LocalImputer(method='masked', *, n_neighbors=None," in page.body
    assert "{#mdmissing.LocalImputer.transform}" in page.body
    assert re.search(r"\(\.\./nbs/1_imputation/\w+_local\.ipynb\)", page.body)
    names = {"mdmissing.LocalImputer.fit", "mdmissing.datasets.load", "mdmissing.plot.STYLE"}
    assert names <= set(api.public_names())


def test_the_search_index_has_symbols_in_place_of_latex(tmp_path):
    entry = {"title": "T", "section": "", "text": "If \\(\\alpha &lt;\n1\\) then"}
    (tmp_path / "search.json").write_text(json.dumps([entry]))
    finish_index(tmp_path, {"\\alpha < 1": "α<1"})
    index = (tmp_path / "search.json").read_text()
    assert json.loads(index)[0]["text"] == "If α&lt;1 then"
    assert index in (tmp_path / "search.js").read_text()


def test_the_imputer_in_the_guide_for_contributors_works():
    guide = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    scope = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], scope)
    X = np.arange(100.0)[:, None] * [1, 2]
    X[80, 1] = np.nan
    assert scope["GaussianImputer"]().fit_transform(X)[80, 1] == pytest.approx(160, rel=0.03)
