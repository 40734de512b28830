"""Turn numpydoc docstrings into Markdown."""

import inspect
import re
import textwrap

from .markup import division, fenced

HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
FIELD = re.compile(r"^(\S.*)\n?((?:[ ]+.*\n?|\n)*)", re.MULTILINE)
EXAMPLE = re.compile(r"^[ ]*>>>.*(?:\n.*\S.*)*", re.MULTILINE)
FIELD_SECTIONS = {
    "Attributes",
    "Other Parameters",
    "Parameters",
    "Raises",
    "Returns",
    "See Also",
    "Warns",
    "Yields",
}


def summary(docstring: str) -> str:
    """Return the first paragraph on one line."""
    return " ".join(inspect.cleandoc(docstring).split("\n\n")[0].split())


def prose(text: str) -> str:
    """Return free text with its `>>>` examples as code blocks."""
    return EXAMPLE.sub(lambda match: fenced(textwrap.dedent(match[0]), "python"), text).strip()


def fields(text: str) -> str:
    """Return entries of the form `name : type`, each with its indented text, as definitions."""
    definitions = []
    for head, description in FIELD.findall(text):
        name, _, kind = head.partition(" : ")
        kind = re.sub(r"([\\*_\[\]<>{}\"'~^])", r"\\\1", kind.replace("`", ""))
        term = f"`{name.strip('`')}`" + (f" [{kind}]{{.kind}}" if kind else "")
        body = textwrap.indent(prose(textwrap.dedent(description)) or "&nbsp;", "    ")
        definitions.append(f"{term}\n:{body[1:]}")
    return "\n\n".join(definitions)


def to_markdown(docstring: str) -> str:
    """Return a docstring's text and sections."""
    opening, *sections = HEADING.split(inspect.cleandoc(docstring))
    blocks = [prose(opening)]
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        blocks.append(division(title, "rubric"))
        blocks.append(fields(text) if title in FIELD_SECTIONS else prose(text))
    return "\n\n".join(blocks)
