"""Undoing what editors, zips and builds do to files, so that it cannot change a grade."""

import codecs
import posixpath

from greencheck_grader.trees.layout import CODE
from greencheck_grader.trees.tree import EXECUTABLE, LINK, REGULAR, File, Tree, suffix

# ELF, Mach-O, Java classes and static libraries. A stale one would keep a reverted tree green.
_COMPILED = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"!<arch>\n")
_SETTINGS = (".toml", ".ini", ".cfg", ".json", ".mk")


def tidied(tree: Tree, starter: Tree) -> Tree:
    """Line ends, byte order marks and executable bits as in the starter, and no build output."""
    files = {}
    for path, file in tree.items():
        data, given = file.data, starter.get(path)
        if file.mode == LINK or given == file:
            files[path] = file
        elif given or not data.startswith(_COMPILED):
            if b"\0" not in data and (given or _is_program_text(path, data)):
                data = _saved_like(data, given.data if given else b"")
            runs = EXECUTABLE in (file.mode, given and given.mode) or (not given and data.startswith(b"#!"))
            files[path] = File(data, EXECUTABLE if runs else REGULAR)
    return Tree(files)


def _is_program_text(path: str, data: bytes) -> bool:
    named = (
        CODE.fullmatch(suffix(path)) or suffix(path) in _SETTINGS or posixpath.basename(path) == "Makefile"
    )
    return bool(named) or data.removeprefix(codecs.BOM_UTF8).startswith(b"#!")


def _saved_like(data: bytes, model: bytes) -> bytes:
    if not model.startswith(codecs.BOM_UTF8):
        data = data.removeprefix(codecs.BOM_UTF8)
    plain = data.replace(b"\r\n", b"\n")
    if b"\r\n" not in model:
        return plain
    return model if plain == model.replace(b"\r\n", b"\n") else data
