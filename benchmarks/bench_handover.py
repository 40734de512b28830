"""Do draws reach R with their types, and does one model give one pooled table in both languages?"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from mdmissing import ChainedImputer

from .measure import run_r

TERMS = ["stage", "grade", "clinic", "smokes", "visits", "age", "patient"]
R_NAMES = {"std.error": "std_error", "p.value": "p_value"}


def trial(n: int = 200) -> pd.DataFrame:
    """Return a table with every type that a CSV file loses, and a tenth of its cells hidden."""
    rng = np.random.default_rng(0)
    grades = ["low", "medium", "high"]
    table = pd.DataFrame(
        {
            "stage": pd.Categorical(rng.integers(1, 5, n)),
            "grade": pd.Categorical(rng.choice(grades, n), grades, ordered=True),
            "clinic": rng.choice(["Zürich", "aarau", "Bern"], n),
            "smokes": pd.array(rng.random(n) < 0.3, "boolean"),
            "visits": pd.array(rng.poisson(20, n), "Int64"),
            "age": rng.normal(60, 10, n),
            "born": pd.to_datetime(rng.integers(0, 9000, n), unit="D").date,
            "seen": pd.to_datetime(rng.integers(0, 10**8, n), unit="s", utc=True).tz_convert(
                "Europe/Zurich"
            ),
            "waited": pd.to_timedelta(rng.integers(1, 5000, n), unit="s"),
        }
    )
    table["y"] = table["age"] / 10 + table["grade"].cat.codes + rng.normal(size=n)
    table = table.mask(rng.random(table.shape) < 0.1)
    return table.set_axis(pd.Index(1000 + rng.permutation(n), name="patient"))


def as_r_shows(series: pd.Series) -> pd.Series:
    if series.name == "born":
        return pd.to_datetime(series).sub(pd.Timestamp(0)).dt.days
    if series.dtype.kind in "mM":
        return (
            series - pd.Timestamp(0, tz="UTC") if series.dtype.kind == "M" else series
        ).dt.total_seconds()
    return series if series.name in ("grade", "clinic") else series.astype(float)


def handover() -> pd.DataFrame:
    table, formula = trial(), "y ~ " + " + ".join(TERMS)
    tables = ChainedImputer(group=None, time=None).fit(table).sample(table, 5)
    plain = {"smokes": bool, "visits": int}
    ours = tables.pool(lambda t: smf.ols(formula, t.reset_index().astype(plain)).fit())
    with TemporaryDirectory() as name:
        folder = Path(name)
        tables.to_rds(folder / "long.rds")
        run_r("handover.R", folder, formula)
        theirs = pd.read_csv(folder / "pooled.csv", index_col="term").rename(columns=R_NAMES)
        returned = pd.read_csv(folder / "first.csv", keep_default_na=False)
        classes = (folder / "classes.txt").read_text().splitlines()
    ours.index = ours.index.str.replace(r"\[T\.|\]", "", regex=True).str.replace("True", "TRUE")
    columns = ["estimate", "std_error", "df", "p_value"]
    theirs = theirs.rename({"(Intercept)": "Intercept"}).loc[ours.index, columns]
    differences = (ours[columns] - theirs).abs().max(axis=1)
    lines = {}
    for (name, sent), described in zip(tables[0].reset_index().items(), classes, strict=True):
        back, expected = returned[name], as_r_shows(sent)
        same = np.isclose(back, expected, 1e-13, 0) if back.dtype.kind in "if" else back == expected
        own = differences[differences.index.str.startswith(name)]
        shown = f"{own.max():.0e}" if name in TERMS else None
        lines[name] = str(sent.dtype), described, f"{np.mean(same):.0%}", shown
    headings = ["In pandas", "In R", "Cells that come back", "Greatest difference when pooled"]
    return pd.DataFrame(lines, headings).T.rename_axis("Column")


BENCHMARKS = {"handover": handover}
