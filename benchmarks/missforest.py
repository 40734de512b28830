"""R's missForest, called through CSV files."""

import tempfile
from pathlib import Path

import pandas as pd

from .everyday import names_of, numbers_of
from .measure import run_r


def missforest(tables: list[pd.DataFrame]) -> list[tuple[pd.DataFrame, float]]:
    """Return each table as missForest fills it, and the seconds that took.

    Names are left out, since they would only slow it down. Labels travel as plain codes.
    """
    with tempfile.TemporaryDirectory() as folder:
        files, decoders = [Path(folder, f"{i}.csv") for i in range(len(tables))], []
        for table, file in zip(tables, files, strict=True):
            sent = table.drop(columns=names_of(table))
            labels = sent.columns.difference(numbers_of(sent))
            codes = {
                c: {v: f"L{i}" for i, v in enumerate(sent[c].dropna().unique())} for c in labels
            }
            sent = sent.assign(**{c: sent[c].map(codes[c]) for c in labels})
            sent.set_axis([f"x{i}" for i in range(sent.shape[1])], axis=1).to_csv(file, index=False)
            decoders.append((sent.columns, codes))
        run_r("missforest.R", *files)
        results = []
        for table, file, (columns, codes) in zip(tables, files, decoders, strict=True):
            filled = pd.read_csv(f"{file}.filled").set_axis(columns, axis=1)
            for column, levels in codes.items():
                filled[column] = filled[column].map({code: v for v, code in levels.items()})
            seconds = float(Path(f"{file}.seconds").read_text())
            results.append((filled.join(table[names_of(table)])[table.columns], seconds))
    return results
