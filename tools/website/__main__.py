"""Build the website from stored outputs and check it. No notebook is run and no source changes."""

import argparse
import shlex
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from .. import ROOT
from . import api, book, formulas, quarto
from .checks import find_problems
from .links import Links
from .search import finish_index


def build(output: Path, command: list[str]) -> None:
    """Replace the folder `output` with the site. `command` runs Quarto."""
    katex = formulas.install_katex(ROOT / "build")
    entries = book.contents(ROOT)
    entries.append(api.reference(book.flatten(entries)))
    pages = book.flatten(entries)
    links = Links(ROOT, pages)
    print(f"Rendering {len(pages)} pages with Quarto.", flush=True)
    with TemporaryDirectory() as project:
        site = quarto.render(entries, links, Path(project), command)
        finish_index(site, formulas.typeset_site(site, katex))
        links.write_files(site)
        if output.exists():
            shutil.rmtree(output)
        shutil.copytree(site, output)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.website", description=__doc__)
    parser.add_argument("--quarto", default="quarto", help="the command that runs Quarto")
    site = ROOT / book.OUTPUT
    build(site, shlex.split(parser.parse_args().quarto))
    print(f"The site is at {site / 'index.html'}", flush=True)
    if problems := find_problems(site, api.public_names()):
        raise SystemExit("\n".join([*problems, f"Problems found: {len(problems)}."]))
    print("Links, anchors, formulas and public names are in order, and nothing needs the network.")


if __name__ == "__main__":
    main()
