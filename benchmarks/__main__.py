"""Run benchmarks and print their tables.

    python -m benchmarks                      # all of them
    python -m benchmarks local ecoc-speed     # those whose names start so
    python -m benchmarks --write local        # and update the tables in docs/performance/

Each module bench_*.py has a dictionary BENCHMARKS from a name to a seeded function that returns
a data frame. Its table stands in the manual between <!-- NAME --> and <!-- /NAME -->.
"""

import argparse
import re
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import pandas as pd

from .measure import PeerUnavailableError, timed

HERE = Path(__file__).resolve().parent


def discover() -> dict[str, Callable[[], pd.DataFrame]]:
    benchmarks = {}
    for path in sorted(HERE.glob("bench_*.py")):
        benchmarks.update(import_module(f"benchmarks.{path.stem}").BENCHMARKS)
    return benchmarks


def format_cell(value: object) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:#.3g}".rstrip(".")
    return f"{value:,}" if isinstance(value, int) else str(value)


def to_markdown(table: pd.DataFrame) -> str:
    """Lay out a frame and its index. Floats get three digits; pass strings to choose others."""
    table = table.rename_axis([name or " " for name in table.index.names]).reset_index()
    rows = [[str(name) for name in table.columns], ["---"] * table.shape[1]]
    rows += [[format_cell(value) for value in row] for row in table.itertuples(index=False)]
    return "\n".join("| " + " | ".join(row) + " |" for row in rows)


def write(name: str, markdown: str) -> None:
    block = re.compile(f"<!-- {name} -->.*?<!-- /{name} -->", re.DOTALL)
    for page in (HERE.parent / "docs" / "performance").glob("*.md"):
        text = page.read_text(encoding="utf-8")
        if found := block.search(text):
            table = f"<!-- {name} -->\n\n{markdown}\n\n<!-- /{name} -->"
            page.write_text(text.replace(found[0], table), encoding="utf-8")
            return
    raise SystemExit(f"No page in docs/performance/ has a place for {name}.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("prefixes", nargs="*", default=[""])
    parser.add_argument("--write", action="store_true", help="update docs/performance/")
    arguments = parser.parse_args()
    benchmarks = discover()
    for prefix in arguments.prefixes:
        if not any(name.startswith(prefix) for name in benchmarks):
            parser.error(f"no benchmark starts with {prefix!r}; there are: {', '.join(benchmarks)}")
    for name, benchmark in benchmarks.items():
        if name.startswith(tuple(arguments.prefixes)):
            try:
                table, seconds = timed(benchmark)
            except PeerUnavailableError as error:
                print(f"\n## {name} was skipped: {error}", flush=True)
                continue
            print(f"\n## {name} ({seconds:.0f} s)\n\n{to_markdown(table)}", flush=True)
            if arguments.write:
                write(name, to_markdown(table))


if __name__ == "__main__":
    main()
