"""What an imputer shows in a notebook."""

import pickle
import warnings
from html.parser import HTMLParser

import numpy as np
import pandas as pd
import pytest
from IPython.core.formatters import DisplayFormatter
from sklearn import clone, config_context
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mdmissing
from mdmissing import AutoImputer, ChainedImputer, LocalImputer

IMPUTERS = [getattr(mdmissing, name) for name in mdmissing.__all__ if name.endswith("Imputer")]
TAG = "<script>alert(1)</script>"


class Page(HTMLParser):
    """The tags and the text of what IPython displays for an object."""

    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = set(), []
        self.html = DisplayFormatter().format(shown)[0]["text/html"]
        self.feed(self.html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data)


def numbers(n_rows, n_columns):
    values = np.random.default_rng(0).normal(size=(n_rows, n_columns))
    values[:5, 0] = np.nan
    return pd.DataFrame(values).add_prefix("x")


@pytest.mark.parametrize("imputer", IMPUTERS)
def test_every_imputer_shows_its_columns_and_warnings_as_text(imputer):
    table = numbers(40, 2).assign(**{TAG: np.nan, "<b>": ["<i>", "<u>"] * 20})
    with pytest.warns(UserWarning, match="no observed value") as caught:
        fitted = imputer(categorical=["<b>"], n_jobs=1).fit(table)
    page = Page(pickle.loads(pickle.dumps(fitted)))
    assert not page.tags & {"script", "b", "i", "u"}
    assert {TAG, "<b>", "label", "12%", *(str(each.message) for each in caught)} <= set(page.texts)
    assert ("error" in page.texts) == hasattr(fitted, "report_")


def test_a_new_fit_forgets_the_old_warnings():
    imputer = LocalImputer()
    with warnings.catch_warnings(action="ignore"):
        imputer.fit(numbers(30, 2).assign(nothing=np.nan))
    assert "Warnings" in Page(imputer).texts
    assert "Warnings" not in Page(imputer.fit(numbers(30, 2))).texts


def test_the_structure_is_shown():
    table = numbers(120, 2).assign(site=np.arange(120) // 10, day=np.arange(120) % 10)
    table[TAG] = table["x0"] + table["x1"]
    imputer = ChainedImputer(group="site", time="day").fit(table)
    page = Page(imputer)
    assert {"group", "time", imputer.relations_["relation"][0]} <= set(page.texts)
    assert "script" not in page.tags


def test_the_errors_are_those_of_the_report():
    imputer = AutoImputer(n_jobs=1).fit(numbers(60, 2))
    texts = Page(imputer).texts
    _, _, _, error, baseline, note = texts[texts.index("x0") :][:6]
    expected = imputer.report_.loc["x0", ["error", "baseline_error"]].tolist()
    assert [float(error), float(baseline)] == pytest.approx(expected, rel=0.01)
    assert "no clear gain" in note


def test_of_200_columns_those_that_deserve_a_look_are_in_view():
    table = numbers(60, 200)
    table.loc[:20, "x150"], table.loc[3, "x199"] = np.nan, 1e9
    in_view, folded = Page(LocalImputer().fit(table)).html.split("<details>")
    assert in_view.index(">x199<") < in_view.index(">x150<") < in_view.index(">x0<")
    assert "190 more" in folded and folded.count("<tr>") == 191


def test_unfitted_imputers_and_pipelines_keep_their_diagram():
    pipeline = make_pipeline(LocalImputer(), StandardScaler()).fit(numbers(30, 2))
    for shown in (pipeline, clone(pipeline), clone(pipeline[0])):
        page = Page(shown).html
        assert "sk-container" in page and "LocalImputer" in page
    with config_context(display="text"):
        assert DisplayFormatter().format(pipeline[0])[0] == {"text/plain": "LocalImputer()"}
