"""Finding the starter. It is the instructor's, since a student can move a tag."""

from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.rubric.reading import RubricFile
from greencheck_grader.trees.folder import read_folder
from greencheck_grader.trees.git import GitFailed
from greencheck_grader.trees.history import URL, History, clone, git_folder
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree

WHAT = "The starter"


@dataclass(frozen=True)
class Starters:
    versions: dict[str, Tree]  # the current one first, then those in `accept`
    history: History | None = None  # where a solution's ref is looked for
    note: str = ""


def is_self_check(file: RubricFile, submission: Submission | None) -> bool:
    return submission is not None and file.folder.is_relative_to(submission.folder)


def material_path(file: RubricFile, written: str, submission: Submission | None) -> Path | None:
    """Where the instructor's material lies. None if a self-check does not have it."""
    path = (file.folder / Path(written).expanduser()).resolve()
    if submission and is_self_check(file, submission):
        return path if path.is_relative_to(submission.folder) and path.is_dir() else None
    if not path.is_dir():
        raise GraderError(
            f'{file.path.name}: there is no folder "{written}".', "Paths are relative to the rubric."
        )
    return path


def find_starters(file: RubricFile, submission: Submission | None, scratch: Path) -> Starters:
    starter, own_check = file.rubric.starter, is_self_check(file, submission)
    if starter.source and (found := _from_source(file, starter.source, submission, scratch)):
        return found
    tag = starter.tag or "starter"
    top = next(filter(git_folder, (file.folder, *file.folder.parents)), None)
    holder = History.at(top, scratch) if top else None
    ref = starter.commit or (tag if len(tag) >= 40 else f"refs/tags/{tag}")  # so long a tag is a commit id
    inner = ""  # a student may stand in one lab's folder of a larger repository
    if own_check and submission and top and top in submission.folder.parents:
        inner = submission.folder.relative_to(top).as_posix()
    if holder and (commit := holder.commit(ref)):
        return _versions(file, holder, commit, own_check, inner)
    if starter.commit and submission and submission.history:
        if len(starter.commit) < 40 and not own_check:
            hint = "A short one can be forged. `git rev-parse` prints it in full."
            raise GraderError(f"{file.path.name}: starter.commit must be the whole commit id.", hint)
        commit = submission.history.commit(starter.commit)
        if commit and commit.startswith(starter.commit.lower()):  # not a branch that is named like it
            return Starters({"starter": submission.history.tree(commit, WHAT)}, holder)
    if own_check and holder and (first := holder.first_commit()):
        note = "The instructor's starter is out of reach, so this repository's first commit stands in for it."
        return Starters({"starter": holder.tree(first, WHAT).under(inner)}, holder, note)
    sought = f"the commit {starter.commit}" if starter.commit else f'a git tag "{tag}" beside it'
    hint = 'Add these lines to the rubric:\n\n[starter]\nfrom = "FOLDER-OR-URL-OF-YOUR-STARTER"'
    if own_check:
        hint = "Check your work in a git clone of the lab, which has the starter in its history."
    raise GraderError(f"{file.path.name} names no starter that can be found: it looked for {sought}.", hint)


def _from_source(
    file: RubricFile, source: str, submission: Submission | None, scratch: Path
) -> Starters | None:
    starter, own_check = file.rubric.starter, is_self_check(file, submission)
    history: History | None
    if URL.match(source):
        if own_check and source.startswith("file:"):
            return None
        try:
            history = History(clone(source, scratch), scratch)
        except GitFailed as error:
            if own_check:
                return None
            hint = "Check starter.from, your network and your access to that repository."
            raise GraderError("The starter could not be fetched.", hint, error.reason) from None
    elif not (path := material_path(file, source, submission)):
        return None
    elif not (history := History.at(path, scratch)):
        if own_check and submission and path == submission.folder:
            return None
        if starter.accept or starter.commit:
            raise GraderError(
                f"{file.path.name}: `accept` and `commit` need starter.from to be a git repository."
            )
        return Starters({"starter": read_folder(path, WHAT)})
    ref = starter.commit or starter.tag or "starter"
    if commit := history.commit(f"refs/tags/{ref}") or history.commit(ref):
        return _versions(file, history, commit, own_check)
    if own_check:
        return None
    hint = (
        f"Run `git tag {ref}` on the starter's commit, or set starter.tag to a tag or branch that is there."
    )
    raise GraderError(f'{file.path.name}: the repository in starter.from has no "{ref}".', hint)


def _versions(file: RubricFile, history: History, commit: str, own_check: bool, inner: str = "") -> Starters:
    commits = {"starter": commit}
    for ref in file.rubric.starter.accept:
        if accepted := history.commit(ref):
            commits.setdefault(ref, accepted)
        elif not own_check:
            raise GraderError(
                f'{file.path.name}: starter.accept names "{ref}", which the starter does not have.'
            )
    return Starters(
        {name: history.tree(commit, WHAT).under(inner) for name, commit in commits.items()}, history
    )
