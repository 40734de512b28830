"""Small pieces of Markdown: writing them, and finding them outside code and formulas."""

import re
from collections.abc import Callable

# What a search for links or headings must step over.
LITERAL = r"""
    ^[ >]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)^[ >]*(?P=fence)[ ]*$
  | (?P<ticks>`+)(?:[^\n]|\n(?!\n))+?(?P=ticks)
  | \\.
  | \$\$(?s:.+?)\$\$
  | \$(?=\S)(?:[^$\n]|\n(?!\n))+?(?<=\S)\$(?!\d)
"""
FLAGS = re.VERBOSE | re.MULTILINE
LINK = re.compile(
    LITERAL + r"| (?P<lead>\]\( | ^\[[^\]^]+\]:[ ]+) (?P<target>(?:[^\s()]|\([^\s()]*\))+)", FLAGS
)
TITLE = re.compile(r"\s*# (?P<title>.+)\n*(?P<summary>(?:>.*\n?)*)")


def replace_links(text: str, replace: Callable[[str], str]) -> str:
    """Pass the target of every link and image through `replace`."""
    return LINK.sub(lambda m: m["lead"] + replace(m["target"]) if m["target"] else m[0], text)


def find_links(text: str) -> list[str]:
    """Return the target of every link and image, in order."""
    return [match["target"] for match in LINK.finditer(text) if match["target"]]


def split_title(text: str) -> tuple[str, str, str]:
    """Return the opening `# Title`, the `> summary` under it and the rest. Each may be empty."""
    found = TITLE.match(text)
    if found is None:
        return "", "", text
    summary = " ".join(line.lstrip("> ") for line in found["summary"].splitlines())
    return found["title"].strip(), summary, text[found.end() :]


def fenced(text: str, info: str) -> str:
    """Return a code block whose fence is longer than any run of backticks in `text`."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text}\n{fence}"


def division(text: str, css_class: str) -> str:
    """Wrap Markdown in an element of the given class."""
    return f"::: {{.{css_class}}}\n\n{text}\n\n:::"
