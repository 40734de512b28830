"""The website's checks pass a sound site and name each kind of fault."""

import pytest

from tools.website.checks import find_problems

SOUND = {
    "index.html": """
        <link rel="stylesheet" href="lib/site.css"><script src="lib/site.js"></script>
        <h1 id="top">It costs $5</h1>
        <img src="data:image/png;base64,AA" alt="Errors fall as rows grow.">
        <a href="#top"></a><a href="api/#pkg.Thing"></a><a href="https://example.org/#x"></a>
        <span class="katex"><annotation>\\alpha_{i}</annotation></span>
        <pre>label="$\\theta$"</pre><code>$HOME</code>""",
    "api/index.html": '<a href="../index.html#top" id="pkg.Thing"></a><a href="../"></a>',
    "lib/site.css": """@font-face { src: url("font.woff?v=1") }
        a { background: url("data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>") }""",
    "lib/site.js": "// See https://example.org",
    "lib/font.woff": "",
}


@pytest.fixture
def check(tmp_path):
    def check(file="index.html", addition="", names=("pkg.Thing",)):
        (tmp_path / "outside.html").touch()
        for name, text in SOUND.items():
            path = tmp_path / "site" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + addition * (name == file), encoding="utf-8")
        return find_problems(tmp_path / "site", names)

    return check


def test_a_sound_site_passes(check):
    assert check() == []


@pytest.mark.parametrize(
    ("addition", "problem"),
    [
        ('<a href="gone.html"></a>', "broken link gone.html"),
        ('<a href="missing:../gone.ipynb"></a>', "broken link ../gone.ipynb"),
        ('<a href="/index.html"></a>', "broken link /index.html"),
        ('<a href="../outside.html"></a>', "broken link ../outside.html"),
        ('<a href="#bottom"></a>', "broken anchor #bottom"),
        ('<a href="api/index.html#top"></a>', "broken anchor api/index.html#top"),
        ('<img src="gone.png" alt="a b c d">', "missing resource gone.png"),
        ('<img src="lib/font.woff">', "no fig-alt for lib/font.woff"),
        ('<img src="lib/font.woff" alt="Figure 1">', "no fig-alt"),
        ("<p>Let $x $ be</p>", "raw LaTeX"),
        ("<p>Let \\alpha be</p>", "raw LaTeX"),
        ("<p>Let x_{ij} be</p>", "raw LaTeX"),
        ('<span class="math inline">\\(x\\)</span>', "raw LaTeX"),
        ('<span class="formula-error">No \\foo</span>', "unparsable LaTeX: No \\foo"),
        ('<script src="https://example.org/a.js"></script>', "external resource"),
        ('<script>import("https://example.org/a.js")</script>', "external resource"),
        ('<link rel="stylesheet" href="//example.org/a.css">', "external resource"),
        ("<style>@import 'https://example.org/a.css';</style>", "external resource"),
        ('<p style="background: url(https://example.org/a.png)"></p>', "external resource"),
        ('<img src="https://example.org/a.png" alt="a b c d">', "external resource"),
    ],
)
def test_a_fault_in_a_page_is_named(check, addition, problem):
    (found,) = check("index.html", addition)
    assert found.startswith(f"index.html: {problem}")


@pytest.mark.parametrize(
    ("file", "addition", "problem"),
    [
        ("lib/site.css", "b { src: url(https://example.org/a.woff) }", "external resource"),
        ("lib/site.css", '@import"https://example.org/a.css";', "external resource"),
        ("lib/site.css", "b { src: url('gone.woff') }", "missing resource"),
        ("lib/site.js", '\nimport a from "https://example.org/a.js";', "external resource"),
    ],
)
def test_a_fault_in_a_style_or_script_is_named(check, file, addition, problem):
    (found,) = check(file, addition)
    assert found.startswith(f"{file}: {problem}")


def test_a_public_name_must_be_in_the_reference_itself(check):
    problems = check("index.html", '<p id="pkg.Other"></p>', ["pkg.Thing", "pkg.Other"])
    assert problems == ["api: missing public name pkg.Other"]
