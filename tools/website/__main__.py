"""The steps around Quarto's rendering, which nbs/_quarto.yml names, and the checks.

prepare   add the manual, the API reference and the menu to nbdev's copy of the notebooks
finish    complete the rendered pages: links, formulas, downloads and the search index
check     look for faults in the finished site
"""

import argparse
import os
from pathlib import Path

from .. import ROOT
from . import api, book
from .checks import find_problems
from .finish import finish_site


def prepare() -> None:
    book.stage(ROOT, api.reference(ROOT), Path.cwd())


def finish() -> None:
    finish_site(ROOT, Path(os.environ["QUARTO_PROJECT_OUTPUT_DIR"]).resolve())


def check() -> None:
    site = ROOT / book.OUTPUT
    if problems := [*find_problems(site, api.public_names()), *api.unexplained_options()]:
        raise SystemExit("\n".join([*problems, f"Problems found: {len(problems)}."]))
    print(f"The site passes its checks. Open {site / 'index.html'}")


def main() -> None:
    steps = {"prepare": prepare, "finish": finish, "check": check}
    parser = argparse.ArgumentParser(
        prog="python -m tools.website",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("step", choices=steps)
    steps[parser.parse_args().step]()


if __name__ == "__main__":
    main()
