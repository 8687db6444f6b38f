"""Production code that alters the assertion library. The canary misses a patch that forgives only a little."""

import re
from collections.abc import Iterator

from greencheck_grader.review.source import Source

_NODE_LIBRARY = r"""["'](?:(?:node:)?assert(?:/strict)?|chai|expect|@jest/globals|vitest)["']"""
_IMPORTED_AS = {
    "node": re.compile(
        rf"(?:const|let|var|import)\b(.{{1,200}}?)(?:=\s*(?:require|await import)\(|from\s*){_NODE_LIBRARY}"
    ),
    "python": re.compile(
        r"(?m)^\s*(?:from\s+(?:unittest|_?pytest)\b\S*\s+import|import(?=\s+(?:unittest|_?pytest)\b))(.+)"
    ),
}
_ALWAYS_A_PATCH = re.compile(
    rf"""(?x) {_NODE_LIBRARY}\)(\.\w+)+\s*=[^=] | \bexpect\.(extend|addEqualityTesters)\(
    | \bjasmine\.add(CustomEqualityTester|Matchers)\( | \b(module|class)\ (::)?(Minitest|RSpec)\b
    | \b(Minitest|RSpec)(::\w+)*\.(prepend|class_eval|module_eval)\b
    | \#\s*undef\s+(assert\b|(CHECK|ASSERT|EXPECT|REQUIRE|TEST_ASSERT))"""
)


def assertion_patches(source: Source) -> Iterator[int]:
    imports = _IMPORTED_AS["python" if source.grammar == "python" else "node"].findall(source.text)
    names = "|".join({name for listed in imports for name in re.findall(r"\w+", listed)}) or "(?!)"
    alters = re.compile(
        rf"(?<![\w.])({names})(\.\w+|\[[^\]]{{1,80}}\])+\s*=[^=]"
        rf"|\b(setattr|assign|defineProperty|overwrite\w+)\(\s*({names})\b"
    )
    for number, line in enumerate(source.lines, 1):
        if alters.search(line[:1000]) or _ALWAYS_A_PATCH.search(line[:1000]):
            yield number
