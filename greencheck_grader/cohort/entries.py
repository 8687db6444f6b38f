"""Finding each student's work in a cohort's folder, Canvas's and Moodle's bulk downloads included."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.text import one_line
from greencheck_grader.trees.folder import read_files
from greencheck_grader.trees.history import URL, clone
from greencheck_grader.trees.litter import is_litter
from greencheck_grader.trees.submission import Submission, student_name
from greencheck_grader.trees.tree import Tree

_PLATFORMS = {
    "moodle_id": re.compile(
        r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_(?:file_?(?P<file>.*)|\w+.*)", re.DOTALL
    ),
    "canvas_id": re.compile(
        r"(?P<name>[^\sA-Z]*?)_?(?:LATE_)?(?:anon_)?(?P<id>(?<=anon_)[^\W_]+|(?<=_)\d+)_(?:\d+_(?P<file>.+)|(?:link|text)\.html)"
    ),
}
_ARCHIVE = re.compile(r"(?i).*\.(zip|rar|7z|tar|tgz|gz|bz2|xz)")
_RESUBMITTED = re.compile(r"(-\d+| \(\d+\))(?=\.\w+$)")


@dataclass
class Entry:
    student: str
    paths: list[Path] = field(default_factory=list)  # more than one is a duplicate
    uploads: dict[str, Path] = field(default_factory=dict)  # loose files, by the name that the student gave
    ids: dict[str, str] = field(default_factory=dict)
    url: str = ""
    ref: str | None = None
    note: str = ""

    @property
    def is_missing(self) -> bool:
        return not (self.paths or self.uploads or self.url or self.note)

    def read(self, starter: Tree, scratch: Path, private: Collection[Path]) -> Tree:
        if len(self.paths) > 1:
            names = " and ".join(path.name for path in self.paths)
            raise GraderError(
                f"There is more than one entry for this student: {names}.", "Remove all but one."
            )
        if self.paths:
            if self.paths[0].is_symlink() and any(
                self.paths[0].resolve().is_relative_to(path) for path in private
            ):
                raise GraderError("The entry is a link to the instructor's own files.", "Remove it.")
            return Submission(self.paths[0], scratch, self.ref).read(starter)
        if self.uploads:
            return starter.changed(
                read_files({_place(name, starter): path for name, path in self.uploads.items()})
            )
        if not self.url:
            raise GraderError(
                self.note, "Ask for the work as files or a zip, or put its git URL in the roster."
            )
        local = Path(self.url.removeprefix("file://")).resolve()
        if not URL.match(self.url) or any(local.is_relative_to(path) for path in private):
            raise GraderError(
                f'"{one_line(self.url)}" is not the git URL of a submission.', "Mend it in the roster."
            )
        return Submission(clone(self.url, scratch), scratch, self.ref).read(starter)


def _place(name: str, starter: Tree) -> str:
    """An uploaded file has lost its folder, so it takes the place of the starter's file of that name."""
    for candidate in (name, _RESUBMITTED.sub("", name)):
        if homes := [path for path in starter if posixpath.basename(path) == candidate]:
            if len(homes) > 1:
                raise GraderError(f"The upload {name} could be {' or '.join(homes[:3])}.", "Ask for a zip.")
            return homes[0]
    return _RESUBMITTED.sub("", name)


def find_entries(folder: Path, leave_out: Collection[Path]) -> list[Entry]:
    entries: dict[tuple[str, str], Entry] = {}
    for path in sorted(folder.iterdir()):
        if (
            path.name.startswith(".")
            or is_litter(path.name)
            or any(out.is_relative_to(path) for out in leave_out)
        ):
            continue
        name = unicodedata.normalize("NFC", path.name)
        matches = ((column, pattern.fullmatch(name)) for column, pattern in _PLATFORMS.items())
        column, named = next(((column, named) for column, named in matches if named), ("", None))
        if named and (column == "moodle_id" or not path.is_dir()):
            student = named["name"] or f"anon_{named['id']}"
            entry = entries.setdefault((column, named["id"]), Entry(student, ids={column: named["id"]}))
            _add_upload(entry, path, named["file"])
        elif path.is_dir() or _ARCHIVE.fullmatch(name):
            student = unicodedata.normalize("NFC", student_name(path))
            entries.setdefault(("", student.casefold()), Entry(student)).paths.append(path)
    namesakes = Counter(entry.student.casefold() for entry in entries.values())
    for (column, platform_id), entry in entries.items():
        if column and namesakes[entry.student.casefold()] > 1:
            entry.student += f"_{platform_id}"
    return list(entries.values())


def _add_upload(entry: Entry, path: Path, file: str | None) -> None:
    if file is None:
        entry.note = "Only a link or text was handed in."
        return
    inside = {child.name: child for child in sorted(path.iterdir())} if path.is_dir() else {file: path}
    inside = {name: child for name, child in inside.items() if not is_litter(name) and not child.is_symlink()}
    if any(child.is_dir() for child in inside.values()):
        entry.paths.append(path)
    else:
        entry.paths += [child for name, child in inside.items() if _ARCHIVE.fullmatch(name)]
        entry.uploads |= inside
