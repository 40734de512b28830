"""The built website in Chromium, on a phone and on a laptop. Run `make docs test-site`.

The site is served under a prefix, as GitHub Pages does. No request may leave that server.
"""

import os
import re
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from zipfile import ZipFile, is_zipfile

import pytest
from nbdev.config import get_config
from playwright.sync_api import expect, sync_playwright

from tools import ROOT
from tools.notebook import execute
from tools.website import book
from tools.website.finish import list_pages

pytestmark = pytest.mark.browser

SITE = ROOT / book.OUTPUT
PHONE, LAPTOP = 390, 1280
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
LAYOUT_FAULTS = Path(__file__).with_name("site_layout.js").read_text(encoding="utf-8")
TARGET = "document.getElementById(decodeURIComponent(location.hash.slice(1)))"


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    assert (SITE / "index.html").exists(), "Run `make docs` first."
    folder = tmp_path_factory.mktemp("served")
    (folder / "prefix").symlink_to(SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/prefix/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    assert program, "Install Chromium, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture
def tab(browser, address):
    """A tab that fails its test if a script throws or a request leaves the site."""
    context = browser.new_context(base_url=address, reduced_motion="reduce")
    page, faults = context.new_page(), []
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))

    def refuse(route):
        faults.append(f"{page.url} asks for {route.request.url}")
        route.abort()

    page.route(re.compile(rf"^(?!{re.escape(address)})https?:"), refuse)
    yield page
    context.close()
    assert not faults


@pytest.fixture(params=[PHONE, LAPTOP])
def page(tab, request):
    tab.set_viewport_size({"width": request.param, "height": 800})
    return tab


def url_of(pattern):
    """Return the address of the one page that matches, whatever its folder's number."""
    (path,) = SITE.glob(pattern)
    return path.relative_to(SITE).as_posix()


def landing(page):
    """Wait until the link's target is at the top of the window, and return the text there."""
    page.wait_for_load_state()
    page.wait_for_function(
        f"""() => {{
            const target = {TARGET};
            const start = target?.matches("section") ? target.firstElementChild : target;
            const top = start?.getBoundingClientRect().top;
            const atEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 2;
            return top >= -2 && top < (atEnd ? innerHeight : 130);
        }}"""
    )
    block = f"{TARGET}.closest('blockquote, dt, tr, p, li, code > span, section, header')"
    return " ".join(page.evaluate(f"{block}.innerText").split())


def follow(page, link):
    with page.expect_navigation():
        link.first.click()
    return landing(page)


def search(page, query):
    """Search, and open the first result."""
    page.locator(".quarto-search-button:visible, #quarto-search button:visible").first.click()
    page.locator(".aa-Input").fill(query)
    return follow(page, page.locator(".aa-Item a"))


def test_every_page_can_be_read(tab):
    faults = []
    for url in (page.url for page in list_pages(ROOT, SITE)):
        tab.goto(url)
        for width in (LAPTOP, PHONE):
            tab.set_viewport_size({"width": width, "height": 800})
            faults += [f"{url} at {width}: {fault}" for fault in tab.evaluate(LAYOUT_FAULTS)]
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize(
    ("query", "where", "text"),
    [
        ("Dask", "/manual/(?!changelog|contributing)|/api/", "(?i)dask"),
        ("categorical", "/api/AutoImputer|/manual/(inputs|choosing)", "categorical"),
        ("install", "/index.html.*#install", "pip install"),
        ("theorem 1.1", "#theorem-1-1", r"^Theorem 1\.1"),
        ("compare imputers on your table", "/manual/|/api/", "(?i)^compare"),
        ("LocalImputer", "/api/LocalImputer", "LocalImputer"),
    ],
)
def test_search_opens_the_best_answer_at_its_heading(page, query, where, text):
    page.goto("tour.html")
    assert re.search(text, search(page, query))
    assert re.search(where, page.url)


ANSWERS = {
    "save model": "manual/serving.html",
    "saving models": "manual/serving.html",
    "outlier": "manual/inputs.html#outliers",
    "MNAR": "manual/inputs.html#missing-at-random",
    "stacking": "manual/choosing.html#stacking",
    "confidence interval": "manual/choosing.html#get-a-confidence-interval",
    "how to install": "index.html#install",
    "limitations": "manual/inputs.html#limitations",
    "benchmark": "manual/performance.html",
    "(2.10)": "ecoc.html#formula-2-10",
}


def test_the_words_that_people_search_for_find_the_manual_first(tab):
    tab.goto("tour.html")
    first = "async q => (await readSearchData()).search(q, {limit: 1})[0]?.item.href ?? ''"
    found = {query: tab.evaluate(first, query) for query in ANSWERS}
    assert {query: url for query, url in found.items() if not url.startswith(ANSWERS[query])} == {}


def test_search_needs_no_server(page):
    page.goto((SITE / "tour.html").as_uri())
    assert search(page, "theorem 1.1").startswith("Theorem 1.1")


@pytest.mark.parametrize(
    ("start", "link", "text"),
    [
        ("api/ECOCClassifier.html", '"f_measure"', r"\(2\.5\)"),
        ("api/ECOCClassifier.html", "(2.10)", r"(?s)=.*\(2\.10\)"),
        ("manual/sources/ecoc.html", "(2.12)", r"(?s)=.*\(2\.12\)"),
        ("manual/sources/imputation.html", "core.make_stress", "^def make_stress"),
        ("imputation.html", "Lemma 1.5", r"^Lemma 1\.5"),
        ("imputation.html", "lemma 1.5", r"^Lemma 1\.5"),
    ],
)
def test_a_mention_leads_to_the_very_definition(page, start, link, text):
    page.goto(url_of(start))
    name = re.compile(r"^\s*" + r"\s?".join(map(re.escape, link)) + r"\s*$")
    assert re.search(text, follow(page, page.locator("main a").filter(has_text=name)))


@pytest.mark.parametrize("pattern", ["^[A-Z][A-Za-z]+$", "^[a-z_]+$"], ids=["class", "other"])
def test_a_name_in_the_manual_leads_to_its_entry(page, pattern):
    page.goto("manual/choosing.html")
    link = page.locator("main a[href*='api/']").filter(has_text=re.compile(pattern)).first
    name = link.inner_text()
    follow(page, link)
    assert page.url.endswith(f".{name}")


def test_a_row_of_a_source_map_leads_to_its_theorem(page):
    page.goto("manual/sources/imputation.html")
    row = page.locator("tr", has_text="Theorem 1.1").first
    assert follow(page, row.locator("a").last).startswith("Theorem 1.1")


def test_the_manual_links_shared_names_to_the_class_under_discussion(tab):
    def owners(url, selector):
        tab.goto(url)
        links = tab.locator(selector).evaluate_all("links => links.map(link => link.hash)")
        return {link.split(".")[1] for link in links}

    assert owners("manual/inputs.html", "#what-you-can-declare a[href*='api/']") == {"AutoImputer"}
    assert owners("manual/pooling.html", "#calls td:first-child a") == set()


def test_on_this_page_follows_the_reader_from_disk_and_beside_a_wide_table(tab):
    tab.set_viewport_size({"width": LAPTOP, "height": 800})
    tab.goto((SITE / "experiments.html").as_uri())
    assert tab.locator("table.many-columns").count()
    entry = tab.locator("#TOC a[href$='#the-regions']")
    expect(entry).to_be_hidden()
    tab.locator("#the-regions").evaluate("section => section.scrollIntoView()")
    expect(entry).to_be_in_viewport()
    expect(entry).to_have_class(re.compile(r"\bactive\b"))


@pytest.mark.parametrize("url", ["hierarchy.html", "delaunay.html"])
def test_no_line_of_a_formula_is_a_lone_side_and_its_relation(tab, url):
    tab.set_viewport_size({"width": 360, "height": 800})
    tab.goto(url)
    tab.evaluate("document.fonts.ready")
    ends = tab.locator(".katex-html").evaluate_all(
        """formulas => formulas.flatMap(formula => {
            const [first, second] = formula.querySelectorAll(".base");
            const [a, b] = [first, second].map(part => part?.getBoundingClientRect());
            return b?.left < a?.right - 1 ? [first.textContent] : [];
        })"""
    )
    assert [end for end in ends if re.fullmatch(r".{1,3}[=≥≤<>]", end)] == []


def test_a_download_from_disk_runs_on_the_modules_beside_it(tab, tmp_path, monkeypatch):
    tab.goto((SITE / "library/tables/data.html").as_uri())
    with tab.expect_download() as started:
        tab.get_by_role("link", name="Download this notebook").click()
    with ZipFile(started.value.path()) as archive:
        archive.extractall(tmp_path)
    folder = tmp_path / "mdmissing"
    notebook, module = tab.locator(".download code").all_inner_texts()
    assert notebook in (folder / module).read_text(encoding="utf-8")
    monkeypatch.delenv("MPLBACKEND")
    monkeypatch.setenv("PYTHONPATH", str(folder))
    assert any(cell.get("outputs") for cell in execute(folder / notebook).cells)


def test_firefox_fetches_a_download_from_disk(tmp_path):
    """Playwright drives only its own build of Firefox, so this test takes Selenium."""
    firefox, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (firefox and driver):
        pytest.skip("Firefox and geckodriver are not both on PATH.")
    from selenium import webdriver
    from selenium.webdriver.support.wait import WebDriverWait

    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("browser.safebrowsing.downloads.remote.enabled", False)
    options.set_preference("browser.download.folderList", 2)  # The folder named next.
    options.set_preference("browser.download.dir", str(tmp_path))
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as window:
        window.get((SITE / "experiments.html").as_uri())
        window.find_element("link text", "Download this notebook").click()
        # It asks before it names a file from disk, and meanwhile writes it as NAME.zip.part.
        wait = WebDriverWait(window, 30)
        saved = wait.until(lambda _: next(filter(is_zipfile, tmp_path.glob("*.zip*")), None))
        assert window.current_url.endswith("experiments.html")
        archive = ZipFile(saved)
    with archive:
        assert "mdmissing/nbs/3_experiments.ipynb" in archive.namelist()


def test_a_notebook_links_its_module_whose_listing_links_back(page):
    url = url_of("imputation.html")
    page.goto(url)
    page.locator(".colophon a").click()
    expect(page.locator("main")).to_contain_text("def make_stress")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="This module's notebook").click()
    expect(page).to_have_url(re.compile(f"{url}$"))


def test_the_front_page_opens_with_the_install_command(page):
    page.goto("index.html")
    install, config = page.locator("#install"), get_config(ROOT)
    expect(install.locator("pre")).to_be_in_viewport(ratio=1)
    for text in ("pip install", f"Python {config.min_python}", "Apache-2.0"):
        expect(install).to_contain_text(text)
    assert ("git clone" in install.inner_text()) == bool(config.git_url)


@pytest.mark.parametrize(
    ("link", "content"), [("Limits", "missing at random"), ("Results", r"\d\.\d")]
)
def test_limits_and_results_are_one_click_away(page, link, content):
    page.goto("index.html")
    with page.expect_navigation():
        page.locator("main").get_by_role("link", name=link).first.click()
    expect(page.locator("main")).to_contain_text(re.compile(content))


def test_the_keyboard_opens_the_menu_and_it_fits(page):
    page.goto("tour.html")
    menu = page.locator("#quarto-sidebar")
    if page.viewport_size["width"] == PHONE:
        page.locator(".quarto-btn-toggle").press("Enter")
        expect(menu).to_have_class(re.compile(r"\bshow\b"))
    section = menu.get_by_role("button", name="The book")
    for _ in range(25):
        page.keyboard.press("Tab")
        if section.evaluate("button => button === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(section).to_have_attribute("aria-expanded", "true")
    expect(menu.get_by_role("link", name="Glossary", exact=True)).to_be_visible()
    menu.evaluate("menu => menu.querySelectorAll('ul').forEach(ul => ul.classList.add('show'))")
    assert menu.evaluate("menu => menu.scrollWidth <= menu.clientWidth")
    assert menu.evaluate("menu => menu.getBoundingClientRect().right <= innerWidth")


def test_a_figure_is_described_and_opens_at_full_size(page):
    page.goto("tour.html")
    figure = page.locator(".cell-output img").first
    source, description = figure.evaluate("image => [image.src, image.alt]")
    figure.click()
    expect(page).to_have_url(source)
    assert len(description.split()) >= 4
