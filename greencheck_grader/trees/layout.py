"""Which files of a tree are production code, tests, and runner settings."""

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from greencheck_grader.trees.manifests import PACKAGE, scripts_behind
from greencheck_grader.trees.tree import Tree, suffix

CODE = re.compile(r"\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|c|cc|cpp|cxx|h|hpp|sh|bash|awk)")
TEST_NAME = re.compile(
    r"(^|/)(__tests__/|__snapshots__/|test_[^/]*\.(py|rb)$|[^/]*_(test|spec)\.(py|go|rb)$"
    r"|[^/]*[.-](test|spec)\.[cm]?[jt]sx?$)"
)
_INLINE = re.compile(r"#\[(cfg\(test\)|test)\]")
_SETTING = re.compile(
    r"""(?x) (^|/) ( __mocks__/ | \.cargo/ | \.mvn/ | spec/support/ | [^/]*\.(dist|egg)-info/
    | (_?pytest|pluggy|unittest|greencheck\w*) (/|\.py$)
    | ( package\.json | \.npmrc | \.yarnrc(\.yml)? | \.mocharc[^/]* | \.babelrc[^/]* | jasmine\.(json|m?js)
      | (jest|vitest|vite|babel|karma|node|ava)[^/]*\.(config|conf|setup|workspace)\.[^/]+ | tsconfig[^/]*\.json
      | setupTests\.[jt]sx? | (conftest|sitecustomize|usercustomize|noxfile)\.py | [^/]*\.pth
      | \.?pytest\.(ini|toml) | tox\.ini | setup\.cfg | pyproject\.toml | \.coveragerc
      | (GNU)?[Mm]akefile | CMakeLists\.txt | Cargo\.toml | build\.rs | pom\.xml | build\.gradle(\.kts)?
      | \.rspec | Rakefile )$ )"""
)


def matcher(patterns: Sequence[str], workdir: str = "") -> Callable[[str], bool]:
    """A plain name is a path from the lab's root; a wildcard follows gitignore rules."""
    prefix = f"{workdir}/" if workdir else ""
    cleaned = [pattern.removeprefix("./").removeprefix(prefix) for pattern in patterns]
    if not any(re.search(r"[*?\[!]", pattern) for pattern in cleaned):  # spares importing pathspec
        starts = tuple(prefix if name == "." else f"{prefix}{name.strip('/')}/" for name in cleaned)
        return lambda path: f"{path}/".startswith(starts)
    from pathspec import GitIgnoreSpec

    spec = GitIgnoreSpec.from_lines(
        "*" if name == "." else name if re.search(r"[*?\[!]", name) else f"/{name.lstrip('/')}"
        for name in cleaned
    )
    return lambda path: path.startswith(prefix) and spec.match_file(path[len(prefix) :])


def _words(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"[\w-]+(?:\.[\w-]+)*", text)}


def _imported(tree: Tree, paths: Iterable[str]) -> set[str]:
    """The names on these files' import lines: a module's stem is among them if it is imported."""
    lines = re.compile(r"(?m)^.*\b(?:import|from|require\w*|include|mod|source)\b.*$")
    found = (
        line for path in paths if CODE.fullmatch(suffix(path)) for line in lines.findall(tree.text(path))
    )
    return {part for word in _words(found) for part in (word, *word.split("."))}


def _stem(path: str) -> str:
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if name in ("index", "__init__") and folder else name


@dataclass(frozen=True)
class Roles:
    source: frozenset[str]
    tests: frozenset[str]
    settings: frozenset[str]
    inline: frozenset[str]  # the source files that hold tests too

    @property
    def with_tests(self) -> frozenset[str]:
        return self.tests | self.inline


class Layout:
    def __init__(
        self, src: Sequence[str], tests: Sequence[str], workdir: str, command: str, starter: Tree
    ) -> None:
        self.workdir = workdir
        self.matches_src, self.matches_tests = matcher(src, workdir), matcher(tests, workdir)
        self._named_source = {posixpath.normpath(posixpath.join(workdir, name)) for name in src}
        # A module may become a package of the same name.
        modules = (path for path in starter if self.matches_src(path) and CODE.fullmatch(suffix(path)))
        packages = {posixpath.splitext(path)[0] + "/" for path in modules}
        self._packages = tuple(it for it in packages if not any(path.startswith(it) for path in starter))
        self._scripts: set[str] = set()
        self._fixtures: set[str] = set()
        self._find_unlisted_material(starter, scripts_behind(command, starter, workdir))
        self.starter = self.roles(starter)

    def in_lab(self, path: str) -> bool:
        return not self.workdir or path.startswith(f"{self.workdir}/")

    def roles(self, tree: Tree) -> Roles:
        tests = {path for path in tree if self.matches_tests(path) or path in self._fixtures}
        rest = [path for path in tree if path not in tests and path not in self._named_source]
        settings = {path for path in rest if _SETTING.search(path) or path in self._scripts}
        # A runner picks up a file with a test's name wherever it lies, so it is a test unless the code needs it.
        strays = {path for path in rest if self.in_lab(path) and TEST_NAME.search(path)}
        source = {path for path in tree if self.matches_src(path) or path.startswith(self._packages)}
        source -= tests | settings
        if strays:
            needed = _imported(tree, source - strays)
            tests |= {path for path in strays if _stem(path) not in needed}
        inline = {path for path in source - tests if path.endswith(".rs") and _INLINE.search(tree.text(path))}
        return Roles(*map(frozenset, (source - tests, tests, settings - tests, inline)))

    def helpers(self, tree: Tree, roles: Roles) -> set[str]:
        """Code outside `src` that the production code imports, directly or not."""
        taken = roles.source | roles.tests | roles.settings
        spare = {path for path in tree if path not in taken and CODE.fullmatch(suffix(path))}
        found: set[str] = set()
        newest = set(roles.source)
        while newest and spare:
            names = _imported(tree, newest)
            newest = {path for path in spare - found if _stem(path) in names}
            found |= newest
        return found

    def _find_unlisted_material(self, starter: Tree, command: str) -> None:
        """Scripts that the command runs, and data or assertions that the tests load, outside `tests`."""
        roles = self.roles(starter)
        spare = starter.keys() - roles.source - roles.tests - roles.settings - self.helpers(starter, roles)
        by_source = _words(map(starter.text, roles.source))
        by_tests = _words(starter.text(path) for path in roles.tests if CODE.fullmatch(suffix(path)))
        settings = (starter.text(path) for path in roles.settings if posixpath.basename(path) != PACKAGE)
        by_runner, imported = _words([command, *settings]), _imported(starter, roles.tests)
        for path in sorted(spare, key=lambda path: posixpath.basename(path) not in by_runner):
            name, is_code = posixpath.basename(path), CODE.fullmatch(suffix(path))
            if name in by_source or suffix(path) == ".md":
                continue
            if is_code and _stem(path) in imported:
                if re.search(r"\b(assert\w*|expect)\b", starter.text(path)):
                    self._fixtures.add(path)
            elif name in by_runner and re.fullmatch(r"|\.(sh|bash|mk|py|rb|[cm]?[jt]s|json)", suffix(path)):
                self._scripts.add(path)
                by_runner |= _words([starter.text(path)])
            elif name in by_tests and not is_code:
                self._fixtures.add(path)
