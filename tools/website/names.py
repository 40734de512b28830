"""Find what a name in code type stands for: an entry of the reference, or a definition."""

import re
from collections import defaultdict
from pathlib import Path

from .definitions import Module
from .documents import Document
from .links import Links

# A name, with perhaps a call, a value or an index after it.
NAME = re.compile(r"\.?([A-Za-z_]\w*(?:\.\w+)*)(\(.*\)|=.*|\[.*\])?")
# Unlike `table` or `error`, these are no everyday words: `run_em`, `BallSearch`, `plot.gaps`.
DISTINCTIVE = re.compile(r"[_.]|[a-z][A-Z]")
FILE = re.compile(r"\w[\w/]*/\w+\.(?:py|R)")


def is_within(parts: list[str], path: list[str]) -> bool:
    """Say whether `parts` occur in `path` in this order."""
    rest = iter(path)
    return all(part in rest for part in parts)


class Names:
    """The addresses of names. Each method returns None for a name that it cannot place."""

    def __init__(self, documents: list[Document], modules: list[Module], links: Links) -> None:
        self.links = links
        self.modules = modules
        self.pages = {document.page.source: document for document in documents}
        self.reference: dict[str, str] = {}  # By full name, such as "mdmissing.plot.gaps".
        self.members: dict[str, dict[str, str]] = defaultdict(dict)  # By name, then by owner.
        self.entries: set[str] = set()  # The full names of functions, classes and modules.
        for document in documents:
            if document.url.startswith("api/"):
                self.read_reference(document)
        self.defined: dict[str, list[tuple[Module, str]]] = defaultdict(list)  # By last part.
        for module in modules:
            for name in module.lines:
                self.defined[name.rpartition(".")[2]].append((module, name))

    def read_reference(self, document: Document) -> None:
        names = [name for name in document.anchors if re.fullmatch(r"mdmissing\.[\w.]+", name)]
        for name in names:
            self.reference[name] = f"{document.url}#{name}"
            owner, _, member = name.rpartition(".")
            if name == names[0] or document.anchors[name].xpath("p/a[@class='home']"):
                self.entries.add(name)
            else:
                self.members[member][owner] = self.reference[name]

    def public(self, name: str) -> str | None:
        """Return the full name for `AutoImputer.fit`, `plot.gaps`, `rho_score` and the like."""
        for full in (name, f"mdmissing.{name}"):
            if full in self.reference:
                return full
        found = [full for full in self.entries if full.endswith(f".{name}")]
        return found[0] if len(found) == 1 and DISTINCTIVE.search(name) else None

    def member(self, name: str, owners: list[str]) -> str | None:
        """Place a parameter, method or attribute with the first of `owners` that has it.

        A class also has the parameters of its methods. With no such owner, a name is placed only
        if it is no everyday word and a single entry has it.
        """
        urls = self.members.get(name, {})
        for owner in owners:
            methods = [full for full in urls if full.rpartition(".")[0] == owner]
            if owner in urls:
                return urls[owner]
            if len(methods) == 1 and owner.rpartition(".")[2][:1].isupper():
                return urls[methods[0]]
        return next(iter(urls.values())) if len(urls) == 1 and DISTINCTIVE.search(name) else None

    def candidates(self, name: str, within: list[Document] | None) -> list[tuple[Module, str]]:
        *qualifiers, last = name.split(".")
        sources = {document.page.source for document in within or []}
        return [
            (module, local)
            for module, local in self.defined.get(last, [])
            if is_within(qualifiers, f"{module.name}.{local}".split(".")[:-1])
            and ("." not in local or name.endswith(local))
            and (within is None or module.notebook in sources)
        ]

    def definition(self, name: str, within: list[Document] | None = None) -> str | None:
        """Place the one definition of `name`: in its notebook or, if hidden, in the listing."""
        found = self.candidates(name, within)
        if len(found) != 1:
            return None
        module, local = found[0]
        notebook = self.pages.get(module.notebook) if module.notebook else None
        shown = notebook.find(f"def-{local}") if notebook else None
        return shown or f"{self.links.file_url(module.file)}#L-{module.lines[local]}"

    def module(self, name: str, within: list[Document] | None = None) -> str | None:
        """Place a module at its listing."""
        sources = {document.page.source for document in within or []}
        found = [
            module
            for module in self.modules
            if f".{module.name}".endswith(f".{name}")
            and (within is None or module.notebook in sources)
        ]
        return self.links.file_url(found[0].file) if len(found) == 1 else None

    def file(self, text: str) -> str | None:
        exists = FILE.fullmatch(text) and (self.links.root / text).is_file()
        return self.links.file_url(Path(text)) if exists else None
