"""What the benchmarks need of a real site: to build it, to serve an edited copy, and to know what each page is."""

import re
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECTS = Path(__file__).with_name("projects")


@dataclass(frozen=True)
class Truth:
    """What the application itself knows of a page. The auditor never sees it."""

    template: str
    page_type: str


@dataclass(frozen=True)
class Edit:
    """Replaces every match of the regular expression `old` in a source file with the plain text `new`.

    With no `old`, `new` is the whole file, and None deletes the file.
    """

    file: str
    old: str | None
    new: str | None

    def apply(self, source: Path) -> None:
        path = source / self.file
        if self.new is None:
            path.unlink()
            return
        text = new = self.new
        if self.old is not None:
            text, count = re.subn(self.old, lambda _: new, path.read_text(encoding="utf-8"))
            if not count:
                raise LookupError(f"Nothing in {self.file} matches {self.old!r}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


class Change:
    """One thing that a developer does, which may touch several files."""

    def __init__(self, name: str, *edits: Edit) -> None:
        self.name = name
        self.edits = edits


@dataclass(frozen=True)
class Pair:
    """Two unrelated faults that one rule reports."""

    rule_id: str
    first: Change
    second: Change


class Application(ABC):
    """A site that is built once in `home`. Edits apply to a copy of `home/source`, and the rest is shared."""

    name: str
    start = "/"
    faults: Sequence[Change] = ()
    pairs: Sequence[Pair] = ()
    remedies: Sequence[Change] = ()

    def __init__(self, folder: Path) -> None:
        self.home = folder / self.name

    @abstractmethod
    def build(self) -> str:
        """Fills the empty folder `home`, and says what it built."""

    @abstractmethod
    def run(self, source: Path, port: int, *, small: bool) -> AbstractContextManager[object]:
        """Serves a copy of the source on loopback. It may write in `source.parent`."""

    @abstractmethod
    def truth(self, url: str) -> Truth | None:
        """Says what made a page, or None if that is unknown. The site must still be served."""

    @contextmanager
    def serve(self, port: int, *changes: Change, small: bool = False) -> Iterator[str]:
        """Serves the site with these changes, and yields its start URL.

        A small site has less content, so that it can be crawled whole in seconds. Changes are written for it.
        """
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch) / "source"
            shutil.copytree(self.home / "source", source, symlinks=True)
            for change in changes:
                for edit in change.edits:
                    edit.apply(source)
            with self.run(source, port, small=small):
                yield f"http://127.0.0.1:{port}{self.start}"
