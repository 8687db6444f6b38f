"""The files that each service needs in order to grade a lab."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from greencheck_grader.errors import GraderError
from greencheck_grader.files import write_atomically
from greencheck_grader.platforms.packed import PACKED, pack, public
from greencheck_grader.platforms.unprivileged import USER_ID
from greencheck_grader.platforms.wheel import own_wheel, zipped
from greencheck_grader.rubric.material import Material, gather
from greencheck_grader.rubric.reading import read_rubric
from greencheck_grader.runs.bench import Bench
from greencheck_grader.runs.process import run_command
from greencheck_grader.trees.tree import EXECUTABLE, File

GITHUB_FOLDER = ".github/greencheck"
GITHUB_WORKFLOW = ".github/workflows/greencheck.yml"
_OLDEST_PYTHON = (3, 10)
_APT = {  # by a word in the lab's commands
    r"make|cmake|gcc|g\+\+|cc": "build-essential cmake",
    "mvn": "default-jdk-headless maven",
    "gradlew?|javac?": "default-jdk-headless",
    "go": "golang-go",
    "cargo": "cargo",
    "ruby|rspec|rake|bundle": "ruby-full ruby-bundler ruby-rspec",
}
_SETUP_NODE = '      - uses: actions/setup-node@v5\n        with:\n          node-version: "{}"\n'
_APT_STEP = "      - run: sudo apt-get update && sudo apt-get install -y {}\n"


@dataclass(frozen=True)
class Bundle:
    files: dict[str, File]
    left_out: list[str]  # gates whose files a public bundle cannot hold
    needs: str = ""  # what the service must be told to install


def make_bundle(platform: str, rubric: Path, apt: Sequence[str] = ()) -> Bundle:
    with Bench() as bench:
        material = gather(read_rubric(rubric), bench.scratch)
        uses_node = _uses(material, "node|npm|npx|yarn|pnpm")
        node = "v{}.{}.{}".format(*_version(bench.toolchain.node or "node", bench)) if uses_node else ""
        python = "{}.{}".format(*max(_OLDEST_PYTHON, _version(bench.toolchain.python, bench)))
    wheel, data = own_wheel()
    # The lab's own `setup` installs what it needs. Without one, it counts on the machine's pytest.
    values = {"wheel": wheel, "pip": "pytest" if _uses(material, "pytest") else ""}
    if platform == "gradescope":
        apt = [
            *(name for words, names in _APT.items() if _uses(material, words) for name in names.split()),
            *apt,
        ]
        setup = _template("setup.sh", **values, apt=shlex.join(apt), node=node, uid=str(USER_ID))
        scripts = {"setup.sh": setup, "run_autograder": _template("run_autograder")}
        files = {name: File(script, EXECUTABLE) for name, script in scripts.items()}
        return Bundle({**files, wheel: File(data), PACKED: File(pack(material))}, [])
    material = public(material)
    left_out = unjudged(material)
    # A starter that holds an earlier bundle would make each new one larger.
    starters = {name: tree.only(lambda path: not is_ours(path)) for name, tree in material.starters.items()}
    files = {wheel: File(data), PACKED: File(pack(replace(material, starters=starters)))}
    major = node[1:].partition(".")[0]
    if platform == "classroom50":
        needs = [f"Node {major}", *apt] if node else list(apt)
        return Bundle(
            {**files, "autograder.py": File(_template("autograder.py.txt", **values))},
            left_out,
            ", ".join(needs),
        )
    steps = _SETUP_NODE.format(major) if node else ""
    if apt:
        steps += _APT_STEP.format(shlex.join(apt))
    workflow = _template("workflow.yml", **values, steps=steps, python=python)
    return Bundle(
        {GITHUB_WORKFLOW: File(workflow)} | {f"{GITHUB_FOLDER}/{name}": file for name, file in files.items()},
        left_out,
    )


def is_ours(path: str) -> bool:
    return path == GITHUB_WORKFLOW or path.startswith(f"{GITHUB_FOLDER}/")


def unjudged(material: Material) -> list[str]:
    return [
        rule.name for rule in material.rubric.rules() if not material.folders.keys() >= {*rule.gate.folders()}
    ]


def save_bundle(bundle: Bundle, platform: str, out: Path) -> None:
    files = (
        {out: zipped(bundle.files)}
        if platform == "gradescope"
        else {out / name: file.data for name, file in bundle.files.items()}
    )
    for path, data in files.items():
        if path.is_dir():
            raise GraderError(f"{path} is a folder.", "Name a file with --out.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)


def _uses(material: Material, programs: str) -> bool:
    return bool(
        re.search(
            rf"(?<![\w.-])({programs})(?![\w./-])", f"{material.rubric.test} {material.rubric.setup or ''}"
        )
    )


def _version(program: str, bench: Bench) -> tuple[int, ...]:
    """The instructor's, since test runners differ from one release to the next."""
    said = run_command(f"{shlex.quote(program)} --version", cwd=bench.scratch, timeout=60)
    if not said.ok or not (version := re.search(r"(\d+)\.(\d+)\.(\d+)", said.output)):
        raise GraderError(
            f"The lab needs {program}, which does not run here.", "Install the release that students use."
        )
    return tuple(map(int, version.groups()))


def _template(name: str, **values: str) -> bytes:
    text = Path(__file__).with_name("templates").joinpath(name).read_text(encoding="utf-8")
    return re.sub(r"@([a-z]+)@", lambda found: values[found[1]], text).replace(" \n", "\n").encode()
