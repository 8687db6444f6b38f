"""The grader's git store: it checks trees out into worktrees, and compares them."""

import os
import threading
import zlib
from pathlib import Path

from greencheck_grader.trees.git import OwnRepository
from greencheck_grader.trees.tree import Tree, object_id

MAX_DIFF_BYTES = 100_000


class Store:
    def __init__(self, folder: Path) -> None:
        self._repository = OwnRepository(folder)
        self._held: set[str] = set()
        self._lock = threading.Lock()

    def check_out(self, tree: Tree, worktree: Path) -> None:
        """Write `tree` into a new folder. It gets no `.git`, so nothing in it leads back to the store."""
        worktree.mkdir(parents=True)
        index = worktree.with_name(f"{worktree.name}.index")
        self._repository.git("read-tree", "--reset", "-u", self._add(tree), worktree=worktree, index=index)
        index.unlink()

    def lines_changed(self, before: Tree, after: Tree) -> dict[str, int]:
        """Lines added plus removed, by file. A move costs only its edits, and line ends cost nothing."""
        options = ("-r", "-z", "--numstat", "--find-renames", "--ignore-cr-at-eol")
        listing = self._repository.git("diff-tree", *options, self._add(before), self._add(after))
        fields = iter(os.fsdecode(listing).split("\0")[:-1])
        counts = {}
        for field in fields:
            added, removed, path = field.split("\t", 2)
            if not path:  # a move: the old and the new path follow
                _, path = next(fields), next(fields)
            if added != "-":
                counts[path] = int(added) + int(removed)
        return counts

    def diff(self, before: Tree, after: Tree) -> str:
        """A unified diff for a person to read, so large files and long diffs are left out."""
        small = {path for path in before.differences(after) if len(after.data(path) or b"") <= MAX_DIFF_BYTES}
        trees = (self._add(tree.only(lambda path: path in small)) for tree in (before, after))
        patch = self._repository.git("diff-tree", "-r", "-p", "--find-renames", *trees)
        text = patch[:MAX_DIFF_BYTES].decode(errors="replace")
        return f"{text}\n[cut]\n" if len(patch) > MAX_DIFF_BYTES else text

    def _add(self, tree: Tree) -> str:
        with self._lock:
            for file in tree.values():
                self._write("blob", file.id, file.data)
            for listing in tree.git_trees:
                self._write("tree", object_id("tree", listing), listing)
        return tree.id

    def _write(self, kind: str, name: str, data: bytes) -> None:
        # Loose objects are written here because a git process for each tree would cost more than the checkout.
        if name not in self._held:
            path = self._repository.folder / "objects" / name[:2] / name[2:]
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(zlib.compress(f"{kind} {len(data)}\0".encode() + data, 1))
            self._held.add(name)
