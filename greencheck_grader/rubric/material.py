"""Everything of the instructor's that a rubric names, read once into a value that can travel."""

import posixpath
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.rubric.model import Rubric, SolutionRef
from greencheck_grader.rubric.reading import RubricFile
from greencheck_grader.rubric.starters import Starters, find_starters, is_self_check, material_path
from greencheck_grader.trees.folder import read_folder
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree, folders_above, object_id


@dataclass(frozen=True)
class Material:
    file: RubricFile
    starters: dict[str, Tree]  # by version, the current one first
    folders: dict[str, Tree]  # by the name that the rubric gives; a self-check may lack some
    solution_commit: Tree | None
    paths: list[Path]  # where all this lies, to be kept from student code
    readable: tuple[str, ...]
    self_check: bool
    notes: list[str]

    @property
    def rubric(self) -> Rubric:
        return self.file.rubric

    @property
    def overlay(self) -> Tree:
        trees = (self.folders.get(name, Tree()) for name in overlay_names(self.rubric))
        return Tree({path: file for tree in trees for path, file in tree.items()})

    @property
    def id(self) -> str:
        trees = [*self.starters.values(), *self.folders.values(), self.solution_commit or Tree()]
        return object_id("blob", " ".join(tree.id for tree in trees).encode())

    @property
    def private_paths(self) -> list[Path]:
        return [self.file.folder, self.file.path, *self.paths]


def overlay_names(rubric: Rubric) -> list[str]:
    support = [rubric.support] if isinstance(rubric.support, str) else rubric.support
    return [*support, *filter(None, [rubric.starter.full_tests])]


def gather(file: RubricFile, scratch: Path, submission: Submission | None = None) -> Material:
    rubric, own_check = file.rubric, is_self_check(file, submission)
    starters = find_starters(file, submission, scratch)
    named = [*overlay_names(rubric), *(folder for rule in rubric.rules() for folder in rule.gate.folders())]
    named += [rubric.solution] if isinstance(rubric.solution, str) else []
    paths = {name: path for name in named if (path := material_path(file, name, submission))}
    folders = {
        name: _in_lab(read_folder(path, f"The folder {name}"), rubric.root) for name, path in paths.items()
    }
    versions = {version: _without(tree, file, list(paths)) for version, tree in starters.versions.items()}
    if rubric.starter.source and (source := file.folder / rubric.starter.source).is_dir():
        paths["starter.from"] = source.resolve()
    readable = () if own_check else (file.folder / Path(path).expanduser() for path in rubric.readable)
    return Material(
        file=file,
        starters=versions,
        folders=folders,
        solution_commit=None if own_check else _solution_commit(rubric, starters),
        paths=[path for path in paths.values() if not submission or path != submission.folder],
        readable=tuple(str(path.resolve()) for path in readable),
        self_check=own_check,
        notes=[
            *filter(None, [starters.note]),
            *(
                f"Only the instructor has the folder {name}, which their tests use."
                for name in overlay_names(rubric)
                if name not in paths
            ),
        ],
    )


def _in_lab(tree: Tree, root: str) -> Tree:
    """An instructor's folder may mirror the lab's own folder or the whole repository."""
    return tree if tree.under(root) else tree.inside(root)


def _without(starter: Tree, file: RubricFile, names: list[str]) -> Tree:
    """A starter that holds the rubric may hold the solution and the holdout too."""
    homes = [posixpath.dirname(path) for path in starter if posixpath.basename(path) == file.path.name]
    folders = {posixpath.normpath(posixpath.join(home, name)) for home in homes for name in names}
    return starter.only(lambda path: folders.isdisjoint(folders_above(path))) if folders else starter


def _solution_commit(rubric: Rubric, starters: Starters) -> Tree | None:
    if not isinstance(rubric.solution, SolutionRef):
        return None
    if not starters.history or not (commit := starters.history.commit(rubric.solution.ref)):
        reason = f'The starter\'s git repository has no "{rubric.solution.ref}".'
        raise GraderError(reason, "Check solution.ref, or name a folder as the solution.")
    return starters.history.tree(commit, "The solution")
