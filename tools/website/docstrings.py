"""Turn numpydoc docstrings into Markdown."""

import inspect
import re
import textwrap
from dataclasses import dataclass

HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
FIELD = re.compile(r"^(\S.*)\n?((?:[ ]+.*\n?|\n)*)", re.MULTILINE)
EXAMPLE = re.compile(r"^[ ]*>>>.*(?:\n.*\S.*)*", re.MULTILINE)
NAMED_SECTIONS = {"Attributes", "Other Parameters", "Parameters"}
FIELD_SECTIONS = NAMED_SECTIONS | {"Raises", "Returns", "See Also", "Warns", "Yields"}


@dataclass
class Field:
    """An entry of the form `name : kind`, with its indented text. Names may share one."""

    names: list[str]
    kind: str
    description: str


def fenced(text: str, info: str) -> str:
    """Return a code block whose fence is longer than any run of backticks in `text`."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{info}\n{text}\n{fence}"


def summary(docstring: str) -> str:
    """Return the first paragraph on one line."""
    return " ".join(inspect.cleandoc(docstring).split("\n\n")[0].split())


def sections(docstring: str) -> dict[str, str]:
    """Return the text under each heading. The opening has the heading ""."""
    parts = ["", *HEADING.split(inspect.cleandoc(docstring))]
    return dict(zip(parts[::2], parts[1::2], strict=True))


def fields(text: str) -> list[Field]:
    found = []
    for head, description in FIELD.findall(text):
        names, _, kind = head.replace("`", "").partition(" : ")
        listed = names.split(", ") if re.fullmatch(r"[\w*]+(, [\w*]+)*", names) else [names]
        found.append(Field(listed, kind, textwrap.dedent(description).strip()))
    return found


def prose(text: str) -> str:
    """Return free text with its `>>>` examples as code blocks."""
    return EXAMPLE.sub(lambda match: fenced(textwrap.dedent(match[0]), "python"), text).strip()


def definition(field: Field, owner: str | None) -> str:
    """Return an item of a definition list. With an owner, each name is an anchor, `owner.name`."""
    terms = [
        f"[`{name}`]{{#{owner}.{name} .field}}" if owner and name.isidentifier() else f"`{name}`"
        for name in field.names
    ]
    kind = re.sub(r"([\\*_\[\]<>{}\"'~^])", r"\\\1", field.kind)
    body = textwrap.indent(prose(field.description) or "&nbsp;", "    ")
    return ", ".join(terms) + (f" [{kind}]{{.kind}}" if kind else "") + f"\n:{body[1:]}"


def to_markdown(docstring: str, owner: str) -> str:
    """Return the text and sections of a docstring. `owner` is the dotted name that has it."""
    blocks = []
    for title, text in sections(docstring).items():
        if title:
            blocks.append(f"::: {{.rubric}}\n\n{title}\n\n:::")
        if title in FIELD_SECTIONS:
            anchor = owner if title in NAMED_SECTIONS else None
            blocks += [definition(field, anchor) for field in fields(text)]
        else:
            blocks.append(prose(text))
    return "\n\n".join(blocks)
