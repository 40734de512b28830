"""Mend Quarto's markup for phones, keyboards and readers without a network."""

import re
from pathlib import Path

from lxml.html.builder import CLASS, A, E

from .documents import Document, replace_matches, text_of, wrap

MANY_COLUMNS = 6
LONG_NAME = 20  # Characters. A longer name may break after a dot, a slash or a bracket.
JOINT = re.compile(r"(?<=[./(=])(?=[A-Za-z_\"])")
WORD_JOINT = re.compile(r"(?<=[a-z]_)(?=[a-z])")
VERY_LONG_NAME = re.compile(r"\w{30}")
TABS = re.compile(r"^import \* as tabsets .*|^tabsets\.init\(\);", re.MULTILINE)


def drop_widget_scripts(document: Document) -> None:
    """Quarto loads RequireJS and jQuery from the network for any HTML output. Ours need neither."""
    for script in document.tree.head.findall("script"):
        if "cdn.jsdelivr.net" in script.get("src", "") or "define('jquery'" in (script.text or ""):
            script.drop_tree()


def unmodule_script(site: Path) -> None:
    """Make a plain script of the one that keeps "On this page" in step with the reader.

    A page that is opened from disk may load no module. This one imports only tabs, and we use none.
    """
    path = site / "site_libs/quarto-html/quarto.js"
    code = path.read_text(encoding="utf-8")
    path.write_text(TABS.sub("", code), encoding="utf-8")


def load_no_modules(document: Document) -> None:
    for script in document.tree.head.cssselect('script[type="module"]'):
        if script.get("src", "").endswith("/quarto.js"):
            del script.attrib["type"]
            script.set("defer", "")
        else:
            script.drop_tree()


def make_menu_operable(document: Document) -> None:
    """A section's title is a link without an address, which no key reaches. Make it a button."""
    for toggle in document.tree.cssselect("#quarto-sidebar a[data-bs-toggle]"):
        toggle.attrib.pop("role", None)
        if "sidebar-item-toggle" in toggle.classes:
            toggle.set("aria-hidden", "true")
        else:
            toggle.tag = "button"
            toggle.set("type", "button")
            toggle.set("aria-controls", toggle.get("data-bs-target").lstrip("#"))
    # A folder's address needs a server to find its index.
    for home in document.tree.cssselect(".sidebar-title > a"):
        home.set("href", document.link("index.html").get("href"))


def make_figures_enlargeable(document: Document) -> None:
    for image in document.select(".cell-output img"):
        wrap(image, A(CLASS("enlarge"), href=image.get("src"), title="Open at full size"))


def make_room_for_tables(document: Document) -> None:
    for style in document.select(".cell-output style[scoped]"):  # pandas writes one for each frame.
        style.drop_tree()
    for table in document.select("table"):
        if max(len(row) for row in table.iter("tr")) >= MANY_COLUMNS:
            table.classes.add("many-columns")
            for heading in table.cssselect("thead th"):
                replace_matches(heading, WORD_JOINT, lambda _: E.wbr())


def let_long_names_break(document: Document) -> None:
    for code in document.tree.xpath("//main//code[not(ancestor::pre)] | //main//h1"):
        if len(text_of(code)) > LONG_NAME:
            replace_matches(code, JOINT, lambda _: E.wbr())
        if VERY_LONG_NAME.search(text_of(code)):
            replace_matches(code, WORD_JOINT, lambda _: E.wbr())


def mend(document: Document) -> None:
    drop_widget_scripts(document)
    load_no_modules(document)
    make_menu_operable(document)
    make_figures_enlargeable(document)
    make_room_for_tables(document)
    let_long_names_break(document)
