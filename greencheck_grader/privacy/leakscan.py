"""Search a whole tree for what must not be published."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from greencheck_grader.audit.records import open_text, parse_json
from greencheck_grader.errors import GraderError
from greencheck_grader.privacy.patterns import Leak, Pattern, matches

CHUNK = 1 << 20


def load_cleared(path: Path) -> dict[str, list[str]]:
    with open_text(path) as stream:
        cleared = parse_json(stream.read(), path)
    if not isinstance(cleared, dict) or not all(
        isinstance(texts, list) and all(isinstance(text, str) for text in texts) for texts in cleared.values()
    ):
        hint = 'Write it like {"docs/contact.md": ["the exact text"]}.'
        raise GraderError(f"{path} does not map files to lists of text.", hint)
    return cleared


def files_under(root: Path) -> Iterator[Path]:
    """Every file and link outside `.git`. A folder that cannot be read is an error, never a clean scan."""
    for path in sorted(root.iterdir()):
        if path.name == ".git":
            continue
        if path.is_dir() and not path.is_symlink():
            yield from files_under(path)
        else:
            yield path


def scan_tree(
    root: Path, patterns: Sequence[Pattern], allow_file: Path | None = None
) -> tuple[int, list[Leak]]:
    """How many files were read, and each match that is not cleared for that exact file and text."""
    cleared = load_cleared(allow_file) if allow_file else {}
    files = list(files_under(root)) if root.is_dir() else [root.resolve()]
    if not files:
        raise GraderError(f"There is no file in {root}, so nothing was scanned.", "Check the path.")
    leaks = []
    for path in files:
        name = path.relative_to(root).as_posix() if root.is_dir() else root.name
        allowed = set(cleared.get(name, ()))
        if allow_file and path.name == allow_file.name and path.resolve() == allow_file.resolve():
            # The list has to spell out what it clears, with JSON's doubled backslashes.
            allowed = {text.replace("\\", "\\\\") for texts in cleared.values() for text in texts}
        leaks += [leak for leak in _scan_file(path, name, patterns) if leak.text not in allowed]
    return len(files), leaks


def _scan_file(path: Path, name: str, patterns: Sequence[Pattern]) -> Iterator[Leak]:
    label = f"{name}\n{os.readlink(path)}" if path.is_symlink() else name
    for _, kind, text in matches(label, patterns):
        yield Leak(f"{name} (its name or link)", kind, text)
    if path.is_symlink() or (path.exists() and not path.is_file()):
        return
    line = 1
    with open_text(path, errors="replace") as stream:
        while chunk := stream.read(CHUNK) + stream.readline(CHUNK):
            chunk, counted = chunk.replace("\r\n", "\n").replace("\r", "\n"), 0
            for offset, kind, text in sorted(matches(chunk, patterns)):
                line, counted = line + chunk.count("\n", counted, offset), offset
                yield Leak(f"{name}:{line}", kind, text)
            line += chunk.count("\n", counted)
