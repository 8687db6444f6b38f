"""What a student hands in: a checkout, a plain folder or a zip."""

import os
import tempfile
from collections.abc import Collection
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.once import once
from greencheck_grader.trees.archive import unpack
from greencheck_grader.trees.folder import read_folder
from greencheck_grader.trees.history import History, git_folder
from greencheck_grader.trees.litter import is_litter
from greencheck_grader.trees.tree import Tree, folders_above

WHAT = "The submission"


def student_name(path: Path) -> str:
    path = Path(os.path.abspath(path))
    name = path.stem if path.suffix.lower() == ".zip" and not path.is_dir() else path.name
    return name if name.strip(".") else path.name


class Submission:
    def __init__(self, path: Path, scratch: Path, ref: str | None = None) -> None:
        self._scratch, self._ref = scratch, ref
        if path.is_dir():
            self.folder = path.resolve()
        elif path.is_file():
            self.folder = Path(tempfile.mkdtemp(dir=scratch))
            unpack(path, self.folder)
        else:
            raise GraderError(f"There is no submission at {path}.", "Name a folder or a zip file.")

    def _root(self, expected: Collection[str] = ()) -> Path:
        """Step into each wrapping folder: one that stands alone, and that the starter does not have."""
        root = self.folder
        while not git_folder(root):
            inside = [path for path in root.iterdir() if not is_litter(path.name)]
            if len(inside) != 1 or inside[0].is_symlink() or not inside[0].is_dir():
                break
            if inside[0].name in expected and not (inside[0] / inside[0].name).is_dir():
                break
            root = inside[0]
        return root

    @once
    def history(self) -> History | None:
        return History.at(self._root(), self._scratch)

    def read(self, starter: Tree, leave_out: Collection[Path] = ()) -> Tree:
        """The files to grade. `leave_out` names the output folder and any instructor's material."""
        root = self._root({path.split("/")[0] for path in starter})
        unwanted = {path.relative_to(root).as_posix() for path in leave_out if path.is_relative_to(root)}
        if "." in unwanted:  # the output folder is the submission itself
            unwanted |= {"grade.json", "feedback.md", "feedback.html", "mutation-report.json", "logs"}
        if self._ref is None and git_folder(root) != root:
            ignored = self.history.ignored(root) if self.history else set()
            return read_folder(root, WHAT, ignored | unwanted, keep=starter)
        ref = self._ref or "HEAD"
        if not self.history:
            raise GraderError(f"{WHAT} is not a git repository, so it has no {ref}.", "Leave out --ref.")
        if not (commit := self.history.commit(ref)):
            raise GraderError(
                f'{WHAT} has no commit, branch or tag "{ref}".', "Check --ref with `git log --all`."
            )
        tree = self.history.tree(commit, WHAT, keep=starter)
        return tree.only(lambda path: unwanted.isdisjoint((path, *folders_above(path))))
