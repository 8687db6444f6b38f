"""Reading someone else's repository without running their hooks, filters or configuration."""

import io
import os
import re
import tempfile
from collections.abc import Collection
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.git import GitFailed, OwnRepository, run_git
from greencheck_grader.trees.litter import without_escaping_links, worth_reading
from greencheck_grader.trees.tree import EXECUTABLE, LINK, REGULAR, File, Tree, object_id

URL = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_FORMATS = re.compile(rb"(?im)^\s*(objectformat|refstorage)\s*=\s*(sha1|sha256|files|reftable)\s*$")


def _small_file(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as stream:
        return stream.read(1 << 20)


def git_folder(root: Path) -> Path | None:
    """Where the repository of a checkout, a linked worktree or a bare clone lies."""
    pointer = _small_file(root / ".git").removeprefix(b"gitdir:").strip()
    folder = root / (os.fsdecode(pointer).replace("\0", "") or ".git")
    if (folder / "HEAD").is_file():
        return folder
    return root if (root / "HEAD").is_file() and (root / "objects").is_dir() else None


def clone(url: str, scratch: Path) -> Path:
    """A bare clone. This alone uses the user's git settings, for their credentials and proxies."""
    folder = tempfile.mkdtemp(dir=scratch)
    env = {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    options = ("--quiet", "--bare", "--no-local", "--template=")
    run_git("clone", *options, "--", url, folder, cwd=scratch, env=env, guarded=True)
    return Path(folder)


class History:
    """A repository of our own whose objects, refs and index are links to theirs. Only data crosses."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        common = folder / os.fsdecode(_small_file(folder / "commondir").strip()).replace("\0", "")
        formats = {
            key.decode(): name.decode() for key, name in _FORMATS.findall(_small_file(common / "config"))
        }
        view = Path(tempfile.mkdtemp(dir=scratch))
        self._repository = OwnRepository(view, formats)
        (view / "HEAD").write_bytes(_small_file(folder / "HEAD"))
        shared = ("objects", "refs", "reftable", "packed-refs", "shallow", "info/exclude")
        links = {name: common / name for name in shared}
        links |= {path.name: path for path in (folder / "index", *folder.glob("sharedindex.*"))}
        for name, target in links.items():
            if target.is_file() or target.is_dir():
                if (view / name).is_dir():
                    (view / name).rmdir()
                (view / name).symlink_to(target.absolute())

    @classmethod
    def at(cls, root: Path, scratch: Path) -> "History | None":
        folder = git_folder(root)
        return cls(folder, scratch) if folder else None

    def _git(self, *arguments: str, worktree: Path | None = None, stdin: bytes = b"") -> bytes:
        return self._repository.git(*arguments, worktree=worktree, stdin=stdin, guarded=True)

    def ignored(self, root: Path) -> set[str]:
        """Untracked paths that git ignores. A folder that is ignored whole ends in a slash."""
        options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
        try:
            return set(os.fsdecode(self._git("ls-files", *options, worktree=root)).split("\0"))
        except GitFailed:  # a damaged repository is graded as the plain folder that it still is
            return set()

    def commit(self, ref: str) -> str | None:
        """The commit that a tag, branch or id names. A clone's branches are found under `origin` too."""
        names = "".join(f"{name}^{{commit}}\n" for name in (ref, f"origin/{ref}") if ref.isprintable())
        try:
            found = self._git("cat-file", "--batch-check", stdin=os.fsencode(names))
        except GitFailed:
            return None
        match = re.search(rb"(?m)^([0-9a-f]{40,64}) commit \d+$", found)
        return match[1].decode() if match else None

    def first_commit(self) -> str | None:
        if not self.commit("HEAD"):
            return None
        return self._git("rev-list", "--max-parents=0", "--first-parent", "HEAD").split()[-1].decode()

    def tree(self, commit: str, what: str, keep: Collection[str] = ()) -> Tree:
        modes, blobs, sizes = {}, {}, {}
        listings = [commit, f"{commit}^{{tree}}"]
        for row in os.fsdecode(self._git("ls-tree", "-r", "-t", "-l", "-z", commit)).split("\0")[:-1]:
            details, path = row.split("\t", 1)
            mode, kind, name, size = details.split()
            if kind == "tree":
                listings.append(name)
            elif kind == "blob":
                modes[path] = int(mode, 8) if int(mode, 8) in (LINK, EXECUTABLE) else REGULAR
                blobs[path], sizes[path] = name, int(size) if size.isdigit() else 0
        paths = worth_reading(sizes, keep, what)
        objects = self._verified([*listings, *{blobs[path] for path in paths}], what)
        files = {path: File(objects[blobs[path]], modes[path]) for path in paths}
        return without_escaping_links(files)

    def _verified(self, names: list[str], what: str) -> dict[str, bytes]:
        """Git serves whatever lies under an object's name, so a pinned commit is only safe if we hash it."""
        stream = io.BytesIO(self._git("cat-file", "--batch", stdin="\n".join(names).encode() + b"\n"))
        objects = {}
        for _ in names:
            name, kind, *size = stream.readline().decode().split()
            objects[name] = stream.read(int(size[0]) + 1)[:-1] if size else b""
            if object_id(kind, objects[name], "sha1" if len(name) == 40 else "sha256") != name:
                raise GraderError(f"{what} has a missing or damaged git object, {name}.", "Clone it again.")
        return objects
