"""Gathering the material that a rubric names into a Lab for each accepted version of the starter."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

from greencheck_grader.errors import GraderError, LabError
from greencheck_grader.lab import Lab
from greencheck_grader.rubric.model import Rubric, Rule, SolutionRef
from greencheck_grader.rubric.reading import RubricFile
from greencheck_grader.rubric.starters import Starters, find_starters, is_self_check, material_path
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.results import TestId
from greencheck_grader.runs.setup import Setup
from greencheck_grader.runs.suite import Command, Suite
from greencheck_grader.syntax.languages import commented_out_tests, tokens
from greencheck_grader.syntax.switches import switched_off
from greencheck_grader.trees.folder import read_folder
from greencheck_grader.trees.layout import Layout
from greencheck_grader.trees.manifests import changed_manifests, without_watching
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree, folders_above


@dataclass(frozen=True)
class Course:
    file: RubricFile
    rules: list[Rule]
    labs: dict[str, Lab]  # by version, the current one first
    material_paths: list[Path]
    self_check: bool
    notes: list[str]

    @property
    def lab(self) -> Lab:
        return next(iter(self.labs.values()))

    @property
    def private_paths(self) -> list[Path]:
        return [self.file.folder, self.file.path, *self.material_paths]

    def version_of(self, submission: Tree) -> str:
        """The version whose tests are nearest to the submission's."""

        def lines(tree: Tree, lab: Lab) -> set[str]:
            texts = (tree.text(path) for path in lab.layout.roles(tree).tests)
            return {" ".join(tokens(line)) for text in texts for line in text.splitlines()}

        def distance(version: str) -> int:
            lab = self.labs[version]
            return len(lines(lab.starter, lab) ^ lines(lab.prepared(submission), lab))

        return min(self.labs, key=distance) if len(self.labs) > 1 else next(iter(self.labs))


def open_course(file: RubricFile, bench: Bench, submission: Submission | None = None) -> Course:
    rubric, rules = file.rubric, file.rubric.rules()
    starters, own_check = find_starters(file, submission, bench.scratch), is_self_check(file, submission)
    overlays = [rubric.support] if isinstance(rubric.support, str) else [*rubric.support]
    overlays += filter(None, [rubric.starter.full_tests])
    named = [*overlays, *(folder for rule in rules for folder in rule.gate.folders())]
    named += [rubric.solution] if isinstance(rubric.solution, str) else []
    paths = {name: path for name in named if (path := material_path(file, name, submission))}
    material = {
        name: _in_lab(read_folder(path, f"The folder {name}"), rubric.root) for name, path in paths.items()
    }
    if (
        own_check and submission
    ):  # a self-check's tree is never the instructor's material, even where it holds some
        paths = {name: path for name, path in paths.items() if path != submission.folder}
    overlay = Tree({path: entry for name in overlays for path, entry in material.get(name, {}).items()})
    readable = (
        ()
        if own_check
        else tuple(str((file.folder / Path(p).expanduser()).resolve()) for p in rubric.readable)
    )
    labs = {
        version: _lab(
            rubric,
            _without_material(tree, file, paths),
            overlay,
            material,
            starters,
            own_check,
            readable,
            bench,
        )
        for version, tree in starters.versions.items()
    }
    if rubric.starter.source and (source := file.folder / rubric.starter.source).is_dir():
        paths["from"] = source.resolve()
    return Course(file, rules, labs, list(paths.values()), own_check, [*filter(None, [starters.note])])


def _in_lab(tree: Tree, root: str) -> Tree:
    """An instructor's folder may mirror the lab's own folder or the whole repository."""
    return tree if tree.under(root) else tree.inside(root)


def _without_material(starter: Tree, file: RubricFile, paths: dict[str, Path]) -> Tree:
    """A starter tagged in the rubric's own repository may hold the solution and the holdout too."""
    homes = [posixpath.dirname(path) for path in starter if posixpath.basename(path) == file.path.name]
    folders = {posixpath.normpath(posixpath.join(home, name)) for home in homes for name in paths}
    return starter.only(lambda path: folders.isdisjoint(folders_above(path))) if folders else starter


def _lab(
    rubric: Rubric,
    shipped: Tree,
    overlay: Tree,
    material: dict[str, Tree],
    starters: Starters,
    own_check: bool,
    readable: tuple[str, ...],
    bench: Bench,
) -> Lab:
    given = shipped.changed(overlay)
    if not given.under(rubric.root):
        hint = "Check `workdir`." if shipped else "Check starter.from."
        raise LabError(f"The starter has no files{f' in {rubric.root}' if rubric.root else ''}.", hint)
    layout = Layout(rubric.src, rubric.tests, rubric.root, rubric.test, given)
    solved = None
    if isinstance(rubric.solution, SolutionRef) and not own_check:
        solved = _solved_by_ref(rubric.solution.ref, shipped, layout, starters)
    elif isinstance(rubric.solution, str) and rubric.solution in material:
        solved = shipped.changed(material[rubric.solution])
    setup = Setup(rubric.setup, given, rubric.root, rubric.env, bench) if rubric.setup else None
    command = Command(
        test=without_watching(rubric.test),
        workdir=rubric.root,
        timeout=rubric.timeout,
        env=rubric.env,
        memory=rubric.max_memory_mb * 2**20,
        network=rubric.network,
        report=rubric.report,
        readable=readable,
        modules=_python_modules(given, layout),
    )
    switched_on, unruled = _skipped_tests(rubric, given, layout)
    optional = [
        re.compile(group.match) for group in rubric.groups if group.enabled and group.role != "required"
    ]
    suite = Suite(command, setup, bench)
    return Lab(
        rubric.name,
        rubric.kind,
        shipped,
        overlay,
        switched_on,
        unruled,
        layout,
        solved,
        material,
        optional,
        suite,
        bench,
    )


def _solved_by_ref(ref: str, shipped: Tree, layout: Layout, starters: Starters) -> Tree:
    """Only its production code and dependencies: a solution branch's tests often differ from the starter's."""
    commit = starters.history and starters.history.commit(ref)
    if not starters.history or not commit:
        raise GraderError(
            f"The solution's ref \"{ref}\" is not in the starter's git repository.", "Check solution.ref."
        )
    tree = starters.history.tree(commit, "The solution")
    roles = layout.roles(tree)
    code = roles.source | layout.helpers(tree, roles) | layout.starter.source
    return shipped.changed({path: tree.get(path) for path in code}).changed(
        changed_manifests(shipped, tree, layout.workdir)
    )


def _python_modules(starter: Tree, layout: Layout) -> tuple[str, ...]:
    """The top-level names under which the starter's production code is imported."""
    names = set()
    for path in layout.starter.source:
        packages = [folder for folder in folders_above(path) if f"{folder}/__init__.py" in starter]
        if path.endswith(".py"):
            names.add(posixpath.basename(packages[-1] if packages else path.removesuffix(".py")))
    return tuple(sorted(names))


def _skipped_tests(
    rubric: Rubric, starter: Tree, layout: Layout
) -> tuple[frozenset[tuple[str, ...]], list[tuple[str, int]]]:
    """The switched-off tests that count, and those that the rubric has yet to rule on."""
    off = switched_off(starter, layout.starter.tests)
    unruled = [] if rubric.skipped_tests else [(path, block.line) for path, block in off]
    if not rubric.starter.full_tests and (
        not rubric.skipped_tests or (rubric.skipped_tests == "run" and not off)
    ):
        tests = sorted(layout.starter.tests)
        unruled += [(path, line) for path in tests for line in commented_out_tests(path, starter.text(path))]

    def counts(test: TestId) -> bool:
        excepted = any(
            re.search(pattern, name) for pattern in rubric.skipped_tests_except for name in test.spellings
        )
        return (rubric.skipped_tests == "run") != excepted

    return frozenset(block.name for path, block in off if counts(TestId(path, block.name))), unruled
