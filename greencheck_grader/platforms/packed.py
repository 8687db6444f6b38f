"""A lab in one file, so that a bundle needs neither the instructor's folders nor their git history."""

import os
from dataclasses import replace
from pathlib import Path

import msgspec

from greencheck_grader.errors import GraderError
from greencheck_grader.rubric.material import Material, overlay_names
from greencheck_grader.rubric.model import Rubric
from greencheck_grader.rubric.reading import RubricFile
from greencheck_grader.trees.tree import File, Tree, encode

FORMAT = 1
PACKED = "lab.json"
_Files = list[tuple[bytes, int, bytes]]  # path, mode and contents


class _Packed(msgspec.Struct):
    format: int
    rubric: Rubric
    rubric_id: str
    starters: dict[str, _Files]
    folders: dict[str, _Files]
    solution_commit: _Files | None


def public(material: Material) -> Material:
    """Only what every run of a student's tests sees: no solution, holdout or buggy implementation."""
    shared = {name: tree for name, tree in material.folders.items() if name in overlay_names(material.rubric)}
    for name in material.folders.keys() - shared.keys():
        _require_apart(name, material, [*material.starters.values(), *shared.values()])
    return replace(material, folders=shared, solution_commit=None)


def _require_apart(name: str, material: Material, published: list[Tree]) -> None:
    """A private folder may lie inside the starter's, or inside one of support files."""
    home = (material.file.folder / Path(name).expanduser()).resolve()
    inside = [home.relative_to(path).as_posix() for path in material.paths if path in home.parents]
    if any(f"/{folder}/" in f"/{path}" for folder in inside for tree in published for path in tree):
        reason = f'The folder "{name}" lies inside the starter or its support files, which this bundle makes public.'
        raise GraderError(reason, "Move it out, and change its path in the rubric.")


def pack(material: Material) -> bytes:
    def listed(tree: Tree) -> _Files:
        return [(encode(path), file.mode, file.data) for path, file in tree.items()]

    starters, folders = (
        {name: listed(tree) for name, tree in trees.items()}
        for trees in (material.starters, material.folders)
    )
    solution = None if material.solution_commit is None else listed(material.solution_commit)
    return msgspec.json.encode(
        _Packed(FORMAT, material.rubric, material.file.id, starters, folders, solution)
    )


def unpack(path: Path, self_check: bool = False) -> Material:
    def tree(files: _Files) -> Tree:
        return Tree({name.decode(errors="surrogateescape"): File(data, mode) for name, mode, data in files})

    try:
        packed = msgspec.json.decode(path.read_bytes(), type=_Packed)
    except (OSError, msgspec.MsgspecError) as error:
        raise GraderError(
            f"The bundle's {path.name} cannot be read: {error}.", "Make the bundle again."
        ) from None
    return Material(
        file=RubricFile(packed.rubric, path.resolve(), packed.rubric_id),
        starters={name: tree(files) for name, files in packed.starters.items()},
        folders={name: tree(files) for name, files in packed.folders.items()},
        solution_commit=None if packed.solution_commit is None else tree(packed.solution_commit),
        paths=[],
        readable=() if self_check else tuple(filter(os.path.isabs, packed.rubric.readable)),
        self_check=self_check,
        notes=[],
    )
