"""Tests that are switched off, and switching them on."""

from collections.abc import Callable, Collection, Iterable

from greencheck_grader.syntax.languages import outline_of
from greencheck_grader.syntax.outline import Block, apply
from greencheck_grader.trees.tree import Tree, encode


def blocks_in(tree: Tree, paths: Iterable[str]) -> list[tuple[str, Block]]:
    return [(path, block) for path in sorted(paths) for block in outline_of(path, tree.text(path)).blocks]


def switched_off(tree: Tree, paths: Iterable[str]) -> list[tuple[str, Block]]:
    return [(path, block) for path, block in blocks_in(tree, paths) if block.switch_on]


def switch_on(tree: Tree, paths: Iterable[str], names: Collection[tuple[str, ...]]) -> Tree:
    """Switch on the blocks with these names, wherever they now lie."""
    changes = {}
    for path in paths if names else ():
        edits = [
            edit for _, block in switched_off(tree, [path]) if block.name in names for edit in block.switch_on
        ]
        if edits:
            changes[path] = encode(apply(tree.text(path), edits))
    return tree.changed(changes)


def without_tests(path: str, text: str, unwanted: Callable[[Block], bool]) -> str:
    blocks = outline_of(path, text).blocks
    return apply(text, (block.removal for block in blocks if not block.is_suite and unwanted(block)))
