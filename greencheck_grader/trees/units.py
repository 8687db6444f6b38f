"""Getting C and C++ files that a student added into a build whose settings do not name them."""

import posixpath
import re

from greencheck_grader.trees.layout import Roles
from greencheck_grader.trees.tree import Tree, encode, suffix

_UNITS = (".c", ".cc", ".cpp", ".cxx")


def with_added_units(tree: Tree, starter: Tree, roles: Roles) -> Tree | None:
    """One of the starter's source files includes them. None if there are none."""
    units = [
        path
        for path in sorted(tree)
        if suffix(path) in _UNITS and not re.search(r"\bmain\s*\(", tree.text(path))
    ]
    host = next((path for path in units if path in starter and path in roles.source), None)
    added = [path for path in units if path not in starter]
    if not host or not added:
        return None
    folder = posixpath.dirname(host) or "."
    lines = (f'\n#include "{posixpath.relpath(path, folder)}"\n' for path in added)
    return tree.changed({host: encode(tree.text(host) + "".join(lines))})
