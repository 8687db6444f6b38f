"""The labs and cohorts that the grading benchmark times."""

import json
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
Files = dict[str, str]


@dataclass(frozen=True)
class SampleLab:
    rubric: str
    starter: Files
    solution: Files
    added_test: tuple[str, str]  # a test file, and a test to append to it, with NUMBER to fill in


def write(folder: Path, files: Files) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def _rubric(test: str, src: str, tests: str, more: str = "") -> str:
    return f'name = "sample"\ntest = "{test}"\nsrc = ["{src}"]\ntests = ["{tests}"]\n{more}'


def surcharge() -> SampleLab:
    root = HERE.parent / "labs/surcharge"
    starter, solution = (
        {str(path.relative_to(root / part)): path.read_text() for path in (root / part).rglob("*.*")}
        for part in ("starter", "solution")
    )
    added = "\ntest('mine', () => {\n  assert.equal(weekendSurcharge(NUMBER * 100, 6), NUMBER * 115);\n});\n"
    return SampleLab(_rubric("npm test", "src", "test"), starter, solution, ("test/pricing.test.js", added))


def invoices(runner: str, copies: int = 1) -> SampleLab:
    """About 120 lines and 30 tests, `copies` times over."""
    cases = [line.split(" == ") for line in (HERE / "invoices/cases.txt").read_text().splitlines()]
    names = sorted({call.partition("(")[0] for call, _ in cases})
    ending = "py" if runner == "pytest" else "js"
    code = (HERE / f"invoices/invoices.{ending}").read_text()
    modules = ["invoices", *(f"invoices{number}" for number in range(1, copies))]
    if runner == "pytest":
        stub = "".join(f"def {name}(*arguments):\n    return None\n\n\n" for name in names)
        head, test_file = f"from MODULE import {', '.join(names)}\n", "tests/test_MODULE.py"
        test = "\n\ndef test_{0}():\n    assert {1} == {2}\n"
        files = {"pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\ntestpaths = ["tests"]\n'}
        rubric = _rubric("python -m pytest -q", "src", "tests")
    else:
        stub = "".join(f"export function {name}() {{}}\n" for name in names)
        head, test_file = f"import {{ {', '.join(names)} }} from '../src/MODULE.js';\n", "test/MODULE.test.js"
        test = "\ntest('{0}', () => {{\n  assert.deepEqual({1}, {2});\n}});\n"
        manifest: dict[str, object] = {
            "name": "invoices",
            "type": "module",
            "scripts": {"test": "node --test"},
        }
        rubric = _rubric("npm test", "src", "test")
        if runner == "jest":
            exports = f"module.exports = {{ {', '.join(names)} }};\n"
            code, stub = (re.sub("(?m)^export ", "", text) + exports for text in (code, stub))
            head = f"const {{ {', '.join(names)} }} = require('../src/MODULE.js');\n"
            test = "\ntest('{0}', () => {{\n  expect({1}).toEqual({2});\n}});\n"
            manifest = {
                "name": "invoices",
                "scripts": {"test": "jest"},
                "devDependencies": {"jest": "30.2.0"},
            }
            rubric += 'setup = "npm install"\n'
        else:
            head = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n" + head
        files = {"package.json": json.dumps(manifest, indent=2), ".gitignore": "node_modules/\n"}
    tests = head + "".join(test.format(f"case_{number}", *case) for number, case in enumerate(cases))
    for module in modules:
        files |= {
            f"src/{module}.{ending}": stub,
            test_file.replace("MODULE", module): tests.replace("MODULE", module),
        }
    added = (
        test_file.replace("MODULE", "invoices"),
        test.format("mine", "line_total(NUMBER, 2)", "NUMBER * 2"),
    )
    return SampleLab(rubric, files, {f"src/{module}.{ending}": code for module in modules}, added)


def build(lab: SampleLab, folder: Path, students: int) -> tuple[Path, Path]:
    """The rubric, and a cohort of git checkouts whose code all differs. Every second one adds a test."""
    write(folder / "lab/solution", lab.solution)
    write(folder / "lab", {"lab.toml": f'{lab.rubric}solution = "solution"\n[starter]\nfrom = "starter"\n'})
    starter = write(folder / "lab/starter", lab.starter)
    _git(starter, "init -q", "add .", "commit -qm starter", "tag starter")
    for number in range(1, students + 1):
        checkout = Path(shutil.copytree(starter, folder / f"cohort/student-{number:04}"))
        files = {name: re.sub(r"\bcents\b", f"cents{number}", text) for name, text in lab.solution.items()}
        if number % 2:
            name, test = lab.added_test
            files[name] = lab.starter[name] + test.replace("NUMBER", str(number))
        _git(write(checkout, files), "commit -qam work")
    return folder / "lab/lab.toml", folder / "cohort"


def _git(folder: Path, *commands: str) -> None:
    identity = ["-c", "user.name=Sample", "-c", "user.email=sample@example.com", "-c", "commit.gpgsign=false"]
    for command in commands:
        subprocess.run(["git", *identity, *command.split()], cwd=folder, check=True, capture_output=True)
