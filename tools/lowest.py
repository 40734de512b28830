"""Print the lower bounds in settings.ini as pip constraints."""

import re
from configparser import ConfigParser
from pathlib import Path

from . import ROOT


def lowest_versions(path: Path) -> list[str]:
    """Return `name==version` for each `name>=version` among the requirements and extras."""
    settings = ConfigParser(default_section="")
    settings.read(path, encoding="utf-8")
    requirements = " ".join([settings["DEFAULT"]["requirements"], *settings["extras"].values()])
    bounds = re.findall(r"([\w.-]+)(?:\[\S*\])?>=([\w.]+)", requirements)
    return sorted({f"{name}=={version}" for name, version in bounds})


if __name__ == "__main__":
    print("\n".join(lowest_versions(ROOT / "settings.ini")))
