"""Write the API reference from the package's public names and their docstrings."""

import inspect
import pkgutil
import pprint
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .book import OUTPUT, Page, Section
from .definitions import Module, read_modules
from .docstrings import fenced, fields, sections, summary, to_markdown

PACKAGE = "mdmissing"
BORROWED = ["fit_transform", "score", "get_params", "set_params", "set_output"]


@dataclass
class Entry:
    """A public name and what it stands for."""

    path: str
    value: Any

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def namespace(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def is_constant(self) -> bool:
        return not callable(self.value) or not hasattr(self.value, "__qualname__")

    @property
    def page(self) -> str:
        """A top-level name has a page of its own. The others share that of their module."""
        return self.name if self.namespace == PACKAGE else self.namespace.partition(".")[2]


def namespaces() -> list[ModuleType]:
    """Return the package, its top-level modules and the subpackages that have an `__all__`."""
    package = import_module(PACKAGE)
    names = [found.name for found in pkgutil.iter_modules(package.__path__)]
    modules = [import_module(f"{PACKAGE}.{name}") for name in names if not name.startswith("_")]
    return [package, *(module for module in modules if hasattr(module, "__all__"))]


def public_entries() -> list[Entry]:
    """Return every public name that can be imported, other than modules."""
    entries = []
    for namespace in namespaces():
        for name in namespace.__all__:
            try:
                entries.append(Entry(f"{namespace.__name__}.{name}", getattr(namespace, name)))
            except (ImportError, AttributeError) as error:
                print(f"Cannot import {namespace.__name__}.{name}: {error}", file=sys.stderr)
    return [entry for entry in entries if not inspect.ismodule(entry.value)]


def public_members(entry: Entry) -> list[Entry]:
    """Return the public methods and properties that a class gets from this package."""
    if not inspect.isclass(entry.value):
        return []
    members = []
    for name, value in inspect.getmembers(entry.value):
        function = value.fget if isinstance(value, property) else value
        is_ours = (getattr(function, "__module__", None) or "").startswith(PACKAGE)
        if is_ours and inspect.isroutine(function) and not name.startswith("_"):
            members.append(Entry(f"{entry.path}.{name}", value))
    return members


def public_names() -> list[str]:
    """Return the dotted names that the reference must have, whether or not they import."""
    names = [f"{module.__name__}.{name}" for module in namespaces() for name in module.__all__]
    return names + [member.path for entry in public_entries() for member in public_members(entry)]


def signature(entry: Entry) -> str:
    """Return how to call `entry`, on several lines if it is long. Types are in the docstring."""
    try:
        full = inspect.signature(entry.value)
    except (TypeError, ValueError):  # A property, or a class that is built in C.
        return entry.name
    bare = [p.replace(annotation=p.empty) for p in full.parameters.values() if p.name != "self"]
    parts = [str(parameter) for parameter in bare]
    kinds = [parameter.kind.name for parameter in bare]
    if "KEYWORD_ONLY" in kinds and "VAR_POSITIONAL" not in kinds:
        parts.insert(kinds.index("KEYWORD_ONLY"), "*")
    lines = [f"{entry.name}("]
    for part in parts:
        if len(lines[-1] + part) > 80:
            lines[-1:] = [lines[-1].rstrip(), "    "]
        lines[-1] += f"{part}, "
    return "\n".join(lines).removesuffix(", ") + ")"


def notebook_of(entry: Entry, modules: list[Module]) -> Path:
    """Return the notebook that exports `entry`."""
    for module in modules:
        loaded = sys.modules.get(module.name)
        is_home = entry.name in module.lines and getattr(loaded, entry.name, None) is entry.value
        if is_home and module.notebook:
            return module.notebook
    raise ValueError(f"No notebook exports {entry.path}.")


def usage(entry: Entry) -> str:
    """Return the signature and docstring, or the value of a constant."""
    if entry.is_constant and not isinstance(entry.value, property):
        value = pprint.pformat(entry.value, width=80, compact=True)
        value = value.replace("\n", "\n" + " " * (len(entry.name) + 3))
        return fenced(f"{entry.name} = {value}", "python")
    call = fenced(signature(entry), "{.python .signature}")
    return f"{call}\n\n{to_markdown(inspect.getdoc(entry.value) or '', entry.path)}"


def describe(entry: Entry, modules: list[Module], level: int) -> str:
    """Return the reference of one name, with its methods under headings of the given level."""
    link = f"[Its notebook](../../{notebook_of(entry, modules).as_posix()}){{.home}}"
    blocks = [f"`from {entry.namespace} import {entry.name}` · {link}", usage(entry)]
    members = public_members(entry)
    for member in members:
        blocks += [f"{'#' * level} `{member.name}` {{#{member.path}}}", usage(member)]
    own = {member.name for member in members}
    if borrowed := [f"`{n}`" for n in BORROWED if hasattr(entry.value, n) and n not in own]:
        blocks.append(f"{'#' * level} From scikit-learn {{#{entry.path}-inherited}}")
        blocks.append(f"These work as in any scikit-learn estimator: {', '.join(borrowed)}.")
    return "\n\n".join(blocks)


def api_page(name: str, title: str, blocks: list[str]) -> Page:
    """Make a page. It has no source file, so its links start from its place in the built site."""
    url = f"api/{name}.html"
    return Page(OUTPUT / url, url, "\n\n".join([f"# {title}", *blocks]))


def overview(groups: dict[str, list[Entry]]) -> Page:
    blocks = []
    for namespace, entries in groups.items():
        rows = ["| Name | Purpose |", "|---|---|"]
        for entry in entries:
            purpose = "A constant." if entry.is_constant else summary(entry.value.__doc__ or "")
            rows.append(f"| [`{entry.name}`]({entry.page}.html#{entry.path}) | {purpose} |")
        blocks += [f"## `{namespace}`", "\n".join(rows)]
    return api_page("index", "All public names", blocks)


def reference(root: Path) -> Section:
    """Return the pages of the reference."""
    modules = read_modules(root)
    groups: dict[str, list[Entry]] = {}
    for entry in public_entries():
        groups.setdefault(entry.namespace, []).append(entry)
    section = Section("API reference", [overview(groups)], "api")
    for namespace, entries in groups.items():
        if namespace == PACKAGE:
            for entry in entries:
                blocks = [f"[]{{#{entry.path}}}{describe(entry, modules, 2)}"]
                section.entries.append(api_page(entry.page, entry.name, blocks))
            continue
        opening = to_markdown(sys.modules[namespace].__doc__ or "", namespace)
        blocks = [f"[]{{#{namespace}}}{opening}"]
        for entry in entries:
            blocks += [f"## `{entry.name}` {{#{entry.path}}}", describe(entry, modules, 3)]
        section.entries.append(api_page(entries[0].page, namespace, blocks))
    return section


def unexplained(entry: Entry) -> Iterator[str]:
    """Yield each parameter that the docstring leaves out, and each choice that it only lists."""
    text = sections(inspect.getdoc(entry.value) or "").get("Parameters", "")
    described = {name.lstrip("*"): field for field in fields(text) for name in field.names}
    for name in inspect.signature(entry.value).parameters:
        if name not in described or not described[name].description:
            yield name
            continue
        choices = re.findall(r'"(\w+)"', described[name].kind.partition("default")[0])
        words = re.findall(r"\w+", described[name].description.lower())
        yield from (f'{name}="{choice}"' for choice in choices if choice.lower() not in words)


def unexplained_options() -> Iterator[str]:
    """Yield a line for each public function or estimator with an option that is not explained."""
    for entry in public_entries():
        has_options = inspect.isfunction(entry.value) or hasattr(entry.value, "get_params")
        if has_options and (names := list(unexplained(entry))):
            yield f"api: {entry.path} does not explain {', '.join(names)}"
