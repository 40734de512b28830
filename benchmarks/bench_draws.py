"""Multiple imputation beside R's mice: bias, coverage, width, possible values and time."""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.parallel import Parallel, delayed

from mdmissing import ChainedImputer, Imputations
from mdmissing.chained.core import intervals
from mdmissing.chained.plan import binding_rules
from mdmissing.structure.constraints import Constraints, count_broken
from mdmissing.tables.frames import open_table

from . import everyday
from .designs import DESIGNS, PLAIN, TRIALS, UNSEEN, Design
from .measure import in_new_process, run_r, timed

SEEDS, MICE_SEEDS = range(400), range(100)  # mice takes several times as long.
DRAWS = 5  # For each everyday table.
PEERS = {"no gaps": "no gaps", "mice": "mice's defaults", "expert": "mice, by an expert"}
TIMED = ("survival/pbc", *everyday.EVERYDAY[:3], "ISLR/Credit")


def quick_imputer(seed: int = 0, **settings: Any) -> ChainedImputer:
    return ChainedImputer(n_jobs=1, random_state=seed, **settings)


def run_mice(tables: list[pd.DataFrame], n_tables: int, *options: str) -> tuple[list, np.ndarray]:
    """Return mice's completions of each table, and the processor seconds that they took."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for number, table in enumerate(tables):
            table.to_csv(folder / f"{number}.csv", index=False)
        run_r("mice.R", folder, n_tables, *options)
        longs = [pd.read_csv(folder / f"{number}.long.csv") for number in range(len(tables))]
        seconds = np.loadtxt(folder / "seconds.txt", ndmin=1)
    return [[part for _, part in long.groupby(".imp")] for long in longs], seconds


def pooled(design: Design, tables: list[pd.DataFrame], /, **labels: object) -> pd.DataFrame:
    estimates, variances = np.array([design.analyse(table) for table in tables]).transpose(1, 0, 2)
    if len(tables) == 1:
        estimates, variances = estimates.repeat(2, axis=0), variances.repeat(2, axis=0)
    result = intervals(estimates, variances, design.df, 0.95)
    return pd.DataFrame({**labels, "term": design.terms, **result})


def simulate(name: str, seed: int) -> pd.DataFrame:
    design = DESIGNS[name]
    full, damaged = design.simulate(seed)
    imputer = quick_imputer(seed, analysis=design.analysis)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        tables = imputer.fit(damaged).sample(damaged, design.n_tables)
    labels = {"design": name, "seed": seed, "group": tables.group, "sweeps": tables.n_sweeps}
    ours = pooled(design, tables, method="sample", **labels)
    return pd.concat([ours, pooled(design, [full], method="no gaps", **labels)])


def simulate_mice(name: str, seeds: range) -> pd.DataFrame:
    """Run mice with its defaults, and as an expert would set it if that differs."""
    design = DESIGNS[name]
    samples = [design.simulate(seed)[1] for seed in seeds]

    def run(*options: str) -> pd.DataFrame:
        completions, used = run_mice(samples, design.n_tables, *options)[0], samples[0].columns
        return pd.concat(
            pooled(design, [table[used] for table in tables], design=name, seed=seed)
            for seed, tables in zip(seeds, completions, strict=True)
        )

    plain = run()
    expert = run(*design.mice) if design.mice else plain
    return pd.concat([plain.assign(method="mice"), expert.assign(method="expert")])


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each estimate."""
    rows = {}
    for name, part in runs.groupby("design", sort=False):
        design = DESIGNS[name]
        for term, truth in zip(design.terms, np.ravel(design.truth()), strict=True):
            own = part[part["term"] == term]
            own = own.assign(covered=100 * ((own["lower"] < truth) & (truth < own["upper"])))
            methods = own.groupby("method")
            bias = (methods["estimate"].mean() - truth) / methods["estimate"].std()
            covered = methods["covered"].mean()
            rows[name, term] = {
                "truth": float(truth),
                "bias": f"{bias['sample']:.2f}",
                "covered, %": f"{covered['sample']:.1f}",
            } | {
                label: f"{bias[method]:.2f}; {covered[method]:.0f}"
                for method, label in PEERS.items()
                if method in bias
            }
    return pd.DataFrame(rows).T.rename_axis(["design", "estimate"])


def coverage(names: Iterable[str]) -> pd.DataFrame:
    theirs = [simulate_mice(name, MICE_SEEDS) for name in names]
    ours = Parallel(n_jobs=-1)(delayed(simulate)(name, seed) for name in names for seed in SEEDS)
    return summarise(pd.concat([*ours, *theirs]))


def impossible_cells(damaged: pd.DataFrame, table: pd.DataFrame, gated: set) -> int:
    """Count draws that are unlike every observed cell in sign, wholeness or level.

    A column with some gaps left counts them too, unless it is `gated`, and so need not apply.
    Names and identifiers keep all theirs.
    """
    count = 0
    for name in table.columns[table.isna().sum() < damaged.isna().sum()]:
        seen, drawn = damaged[name].dropna(), table[name][damaged[name].isna()]
        drawn = drawn.dropna() if name in gated else drawn
        bad = drawn.isna()
        if name not in everyday.numbers_of(damaged) or seen.nunique() <= min(12, len(seen) / 3):
            bad |= ~drawn.isin(seen)
        else:
            bad |= ((drawn < 0) & (seen.min() >= 0)) | ((drawn > 0) & (seen.max() <= 0))
            bad |= (drawn % 1 != 0) & (seen % 1 == 0).all()
        count += bad.sum()
    return int(count)


def broken_relations(relations: Constraints, damaged: pd.DataFrame, table: pd.DataFrame) -> int:
    """Count the rows that break a relation of which their observed cells leave a member open."""
    schema = relations.schema
    before, after = (schema.values(schema.read(open_table(X))) for X in (damaged, table))
    is_open = np.isnan(relations.solve(before)[0])
    return int(np.count_nonzero(count_broken(binding_rules(relations), after, is_open)))


@cache
def everyday_draws(name: str) -> tuple[pd.DataFrame, pd.DataFrame, ChainedImputer, Imputations]:
    """Return a table, its copy with gaps, the imputer and the draws.

    Text of more than 20 levels is left out: mice's trees try every split of its levels.
    """
    table = everyday.read(name)
    text = table.drop(columns=everyday.numbers_of(table))
    table = table.drop(columns=text.columns[text.nunique() > 20])
    damaged = everyday.hide(table)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        imputer = quick_imputer(categorical=everyday.ambiguous(damaged)).fit(damaged)
        return table, damaged, imputer, imputer.sample(damaged, DRAWS)


def ranked_probability_scores(
    truth: pd.DataFrame, damaged: pd.DataFrame, tables: list
) -> np.ndarray:
    """Return the CRPS of each hidden number in standard deviations, estimated without bias."""
    numbers = everyday.numbers_of(truth)
    hidden, scale = (damaged.isna() & truth.notna())[numbers].to_numpy(), truth[numbers].std()
    true, *draws = ((t[numbers].astype(float) / scale).to_numpy()[hidden] for t in [truth, *tables])
    drawn = np.array(draws)
    apart = np.abs(drawn[:, None] - drawn).sum(axis=(0, 1)) / (len(drawn) * (len(drawn) - 1))
    return np.abs(drawn - true).mean(axis=0) - apart / 2


def against_trees(name: str) -> float:
    """Return our mean CRPS over that of mice's trees, on the cells that both have drawn."""
    table, damaged, _, tables = everyday_draws(name)
    plainly_named = damaged.set_axis([f"v{i}" for i in range(damaged.shape[1])], axis=1)
    theirs = run_mice([plainly_named], DRAWS, "all=cart")[0][0]
    theirs = [each[plainly_named.columns].set_axis(damaged.columns, axis=1) for each in theirs]
    scores = np.array([ranked_probability_scores(table, damaged, t) for t in (tables, theirs)])
    ours, trees = scores[:, ~np.isnan(scores).any(axis=0)].sum(axis=1)
    return ours / trees if trees else np.nan


def summarise_scores(ratios: pd.Series) -> pd.DataFrame:
    figures = {
        "tables with hidden numbers": str(ratios.count()),
        "our CRPS ÷ mice's, geometric mean": everyday.mean_ratio(ratios),
        "median": ratios.median(),
        "tables where ours is lower": str(np.sum(ratios < 1)),
        f"the worst table, {ratios.idxmax()}": ratios.max(),
    }
    return pd.Series(figures).to_frame("value")


def scores() -> pd.DataFrame:
    return summarise_scores(pd.Series({name: against_trees(name) for name in everyday.EVERYDAY}))


def check_table(name: str) -> dict:
    _, damaged, imputer, tables = everyday_draws(name)
    structure = imputer.model_.structure
    relations = structure.constraints
    gated = {structure.schema.names[each.column] for each in structure.applicability.conditions}
    return {
        "tables": 1,
        "drawn cells": DRAWS * int(tables.summary()["gaps"].sum()),
        "impossible": sum(impossible_cells(damaged, table, gated) for table in tables),
        "relations": len(binding_rules(relations)),
        "rows with a breach": sum(broken_relations(relations, damaged, table) for table in tables),
        "tables that mixed": int(tables.summary()["mixed"].all()),
        "in six sweeps": int(tables.n_sweeps <= 6),
    }


def possible() -> pd.DataFrame:
    return pd.DataFrame(map(check_table, everyday.EVERYDAY)).sum().to_frame("count")


def time_table(name: str) -> dict:
    table = everyday.read(name)
    table = table.drop(columns=everyday.names_of(table))
    damaged = table.drop(columns="id") if name == "survival/pbc" else everyday.hide(table)

    def seconds(function: Callable) -> tuple[Any, float]:
        started = time.process_time()
        return function(), time.process_time() - started

    ChainedImputer(n_jobs=1).fit(damaged).sample(damaged, 1, n_sweeps=1)  # Load the kernels.
    imputer, fitting = seconds(lambda: ChainedImputer(n_jobs=1).fit(damaged))
    tables, drawing = seconds(lambda: imputer.sample(damaged, 20))
    theirs = run_mice([damaged[:60], damaged], 20)[1][1]
    return {
        "shape": "{} × {}".format(*damaged.shape),
        "group": tables.group,
        "sweeps": tables.n_sweeps,
        "fit, s": fitting,
        "sample, s": drawing,
        "mice, s": theirs,
        "both over mice": (fitting + drawing) / theirs,
    }


def speed() -> pd.DataFrame:
    return pd.DataFrame([time_table(name) for name in TIMED], pd.Index(TIMED, name="table"))


def draw_large(n_rows: int) -> dict:
    """Draw five tables of 14 numbers, a third of them skewed, 4 yes/no columns and 2 labels."""
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(n_rows, 4)) @ rng.normal(size=(4, 20)) / 2 + rng.normal(
        size=(n_rows, 20)
    )
    columns = [*scores.T[:9], *np.exp(scores.T[9:14] / 2), *1.0 * (scores.T[14:18] > 0.5)]
    columns += [np.array([*"abcd"])[np.digitize(x, [-1, 0, 1])] for x in scores.T[18:]]
    table = pd.DataFrame(dict(enumerate(columns))).mask(rng.random(scores.shape) < 0.1)
    imputer, fitting = timed(lambda: ChainedImputer().fit(table))
    tables, drawing = timed(lambda: imputer.sample(table, 5))
    return {"sweeps": tables.n_sweeps, "fit, s": fitting, "sample, s": drawing}


def levels() -> pd.DataFrame:
    """Time five tables of two numbers and a categorical column with a level for ten rows."""
    rows = {}
    for n_rows in (10_000, 30_000):
        rng = np.random.default_rng(0)
        town, x = rng.integers(n_rows // 10, size=n_rows), rng.normal(size=n_rows)
        y = rng.normal(x + rng.normal(size=n_rows // 10)[town])
        table = pd.DataFrame({"town": np.char.add("t", town.astype(str)), "x": x, "y": y})
        table = table.mask(rng.random(table.shape) < 0.1)
        seconds = timed(partial(quick_imputer().fit(table).sample, table, 5))[1]
        rows[f"{n_rows:,}"] = {"levels": n_rows // 10, "sample, s": seconds}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("rows")


def large() -> pd.DataFrame:
    figures, peak = in_new_process(draw_large, 100_000)
    return pd.DataFrame(
        [figures | {"peak memory, MB": peak}], pd.Index(["100,000 × 20"], name="table")
    )


BENCHMARKS = {
    "draws-coverage-plain": partial(coverage, PLAIN),
    "draws-coverage-trials": partial(coverage, TRIALS),
    "draws-coverage-unseen": partial(coverage, UNSEEN),
    "draws-scores": scores,
    "draws-possible": possible,
    "draws-speed": speed,
    "draws-speed-levels": levels,
    "draws-large": large,
}
