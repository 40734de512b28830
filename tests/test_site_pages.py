"""The website's pages, as they stand before Quarto renders them."""

import base64
import io
import json
import os
import re
from collections import Counter
from pathlib import Path

import nbformat
import numpy as np
import pytest
from matplotlib.image import imread
from scipy import ndimage

from mdmissing.learners.registry import BUILT_IN
from tools import ROOT
from tools.website import api, book, downloads
from tools.website.docstrings import to_markdown
from tools.website.links import Links
from tools.website.listings import write_listings

FILES = [
    "nbs/index.ipynb",
    "nbs/tour.ipynb",
    "docs/limits.md",
    "docs/performance.md",
    "docs/performance/ecoc.md",
    "docs/contributing.md",
    "CHANGELOG.md",
    "nbs/4_chapter.ipynb",
    "docs/glossary.md",
    "nbs/1_imputation/00_overview.ipynb",
    "nbs/1_imputation/02_local.ipynb",
    "nbs/6_new/01_idea.ipynb",
    "nbs/library/datasets.ipynb",
    "nbs/library/tables/forms.ipynb",
]
NO_REFERENCE = book.Section("API reference", [])


@pytest.fixture
def root(tmp_path):
    for name in [*FILES, "tests/test_a.py", "nbs/.ipynb_checkpoints/tour.ipynb"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text('# A "title": <b>\n\nText.\n')
    (tmp_path / "README.md").write_text("[a](docs/limits.md) [b](docs/performance.md#top)")
    return tmp_path


def pages_of(root):
    return book.flatten(book.contents(root, NO_REFERENCE))


def test_pages_are_found_in_reading_order(root):
    assert [page.source.as_posix() for page in pages_of(root)] == FILES


def test_quarto_gets_the_manual_and_a_menu_for_each_folder(root):
    book.stage(root, NO_REFERENCE, root / "_proc")
    staged = (root / "_proc/manual/performance/ecoc.md").read_text()
    assert staged == '---\ntitle: "A \\"title\\": <b>"\n---\n\nText.\n'
    sidebars = json.loads((root / "_proc/sidebar.yml").read_text())["website"]["sidebar"]
    menus = {sidebar["id"]: sidebar["contents"] for sidebar in sidebars}
    assert menus["menu"][-1] == {"text": "The library", "href": "library/datasets.ipynb"}
    own = (root / "_proc/library/tables/_metadata.yml").read_text().split()[-1]
    tables = {"section": "Tables", "contents": ["library/tables/forms.ipynb"]}
    assert menus[own][-1]["contents"] == ["library/datasets.ipynb", tables]


def test_two_notebooks_cannot_share_an_address(root):
    (root / "nbs/1_imputation/03_local.ipynb").touch()
    with pytest.raises(ValueError, match="are both 1_imputation/local.html"):
        book.stage(root, NO_REFERENCE, root / "_proc")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("00_overview.ipynb", "overview.html"),
        ("../tour.ipynb#Two-forms,-one-rule", "../tour.html#two-forms-one-rule"),
        ("#The-step", "#the-step"),
        ("../6_new/", "../6_new/idea.html"),
        ("../../docs/performance/ecoc.md#speed", "../manual/performance/ecoc.html#speed"),
        ("../../README.md", "../index.html"),
        ("../../tests/test_a.py#L1", "../source/tests/test_a.py.html#L-1"),
        ("01_overview.ipynb", "missing:01_overview.ipynb"),
        ("overview.html", "missing:overview.html"),
    ],
)
def test_links_of_the_repository_become_those_of_the_site(root, written, expected):
    pages = pages_of(root)
    local = pages[FILES.index("nbs/1_imputation/02_local.ipynb")]
    assert Links(root, pages).resolve(local, written) == expected


def test_a_linked_file_gets_a_listing_in_which_markup_stays_text(root):
    pages = pages_of(root)
    links = Links(root, pages)
    links.resolve(pages[0], "../tests/test_a.py")
    write_listings(root / "out", links, [])
    listing = (root / "out/source/tests/test_a.py.html").read_text()
    assert 'id="L-1"' in listing and "&lt;b&gt;" in listing


def test_numpydoc_sections_and_examples():
    markdown = to_markdown(
        """Add up.

        Parameters
        ----------
        kind : {"a"}
            First line,
            second line.

        Examples
        --------
        >>> add([1])
        1

        That is all.
        """,
        "pkg.add",
    )
    term = r"[`kind`]{#pkg.add.kind .field} [\{\"a\"\}]{.kind}"
    assert f"{term}\n:   First line,\n    second line." in markdown
    assert markdown.endswith("```python\n>>> add([1])\n1\n```\n\nThat is all.")
    assert "---" not in markdown


def test_an_option_that_is_left_out_or_only_listed_is_named():
    def add(rows, kind, low, high, scale):
        """Add up.

        Parameters
        ----------
        rows : array
        kind : {"exact", "fast"}, default="exact"
            "exact" keeps every digit.
        low, high : int
            The range.
        """

    assert list(api.unexplained(api.Entry("pkg.add", add))) == ["rows", 'kind="fast"', "scale"]


def test_the_reference_has_signatures_inherited_methods_and_notebooks():
    pages = book.flatten(api.reference(ROOT).entries)
    (text,) = [page.markdown for page in pages if page.url == "api/LocalImputer.html"]
    assert "LocalImputer(method='masked', *, n_neighbors=None," in text
    assert "{#mdmissing.LocalImputer.transform}" in text
    assert re.search(r"\(\.\./\.\./nbs/library/imputation/local\.ipynb\)", text)
    names = {"mdmissing.LocalImputer.fit", "mdmissing.datasets.load", "mdmissing.plot.STYLE"}
    assert names <= set(api.public_names())


def test_every_link_of_a_downloaded_notebook_or_page_leads_into_the_archive():
    files = set(downloads.archived_files(ROOT))
    places = files | {folder for file in files for folder in file.parents}
    assert not [file for file in files if file.suffix in (".pyc", ".nbi")]
    lost = []
    for file in (file for file in files if file.suffix in (".ipynb", ".md")):
        text = (ROOT / file).read_text(encoding="utf-8")
        for link in re.findall(r"\]\(([\w./-]+[./][\w./-]*)[#)]", text):
            if Path(os.path.normpath(file.parent / link)) not in places:
                lost.append(f"{file}: {link}")
    assert Path("nbs/tour.ipynb") in files and lost == []


def test_the_limits_open_with_the_assumption_by_its_name():
    page = (ROOT / "docs" / "inputs.md").read_text(encoding="utf-8")
    section, first = re.findall(r"^##+ (.+)", page, re.MULTILINE)[:2]
    assert section == "Limitations" and first.startswith("Missing at random")


def test_the_manual_names_and_links_every_learner():
    page = (ROOT / "docs" / "choosing.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| \[(\w+)\]\(\.\./nbs/", page, re.MULTILINE)) == set(BUILT_IN)


def test_each_class_has_a_mark_of_its_own_colour_in_the_regions_of_the_model_problem():
    cells = nbformat.read(ROOT / "nbs" / "3_experiments.ipynb", 4).cells
    (cell,) = [cell for cell in cells if "The regions that three classifiers" in cell.source]
    image = imread(io.BytesIO(base64.b64decode(cell.outputs[0].data["image/png"])))[..., :3]
    # A mark is a white disc with the class's number, in a ring of the class's colour.
    patches, _ = ndimage.label(image.min(axis=2) > 0.95)
    boxes = [(y, x) for y, x in ndimage.find_objects(patches) if 11 < x.stop - x.start < 18]
    discs = [(y, x) for y, x in boxes if 11 < y.stop - y.start < 18]
    rings = Counter(tuple(image[(y.start + y.stop) // 2, x.stop + 3]) for y, x in discs)
    assert list(rings.values()) == [3] * 9


def test_imports_point_the_way_that_the_guide_for_contributors_says():
    guide = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    order = re.search(r"```text\n(foundations.*?)```", guide, re.DOTALL)[1].split()
    backwards = []
    for path in (ROOT / "mdmissing").glob("**/[!_]*.py"):
        package = path.relative_to(ROOT).with_suffix("").parts[1]
        package = "stacking" if path.match("learners/registry.py") else package
        code = path.read_text(encoding="utf-8")
        imported = re.findall(r"^ *from (?:mdmissing\.|\.\.)(\w+)", code, re.MULTILINE)
        backwards += [(path, name) for name in imported if order.index(name) > order.index(package)]
    assert backwards == []


def test_the_imputer_in_the_guide_for_contributors_works():
    guide = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    scope = {"__name__": __name__}
    exec(re.search(r"## Add an imputer.*?```python\n(.*?)```", guide, re.DOTALL)[1], scope)
    X = np.arange(100.0)[:, None] * [1, 2]
    X[80, 1] = np.nan
    assert scope["GaussianImputer"]().fit_transform(X)[80, 1] == pytest.approx(160, rel=0.03)
