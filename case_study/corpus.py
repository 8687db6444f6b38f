"""Building the labs and submissions of tests/corpus, and comparing a grade with a case's label."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import tomli

CORPUS = Path(__file__).parent.parent / "tests/corpus"
NOT_EVIDENCE = {"flaky", "timeout", "own_test_fails"}
GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "Sample" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "sample@example.com" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_DATE": "2027-01-01T09:00:00Z" for who in ("AUTHOR", "COMMITTER")},
}
_TOOLS_BY_ENDING = {
    "js": "npm",
    "ts": "npm",
    "go": "go",
    "rs": "cargo",
    "java": "javac",
    "c": "cc",
    "cpp": "c++",
    "rb": "ruby",
}


def labs() -> dict[str, dict]:
    return {
        path.stem: tomli.loads(path.read_text(encoding="utf-8")) for path in sorted(CORPUS.glob("*.toml"))
    }


def missing_tool(lab: dict) -> str | None:
    endings = {re.sub(r"^[cm](?=js)", "", name.rpartition(".")[2]) for name in lab["starter"]}
    tools = [tool for ending, tool in _TOOLS_BY_ENDING.items() if ending in endings]
    tools += re.findall(r"\b(make|rake|rspec)\b", tomli.loads(lab["rubric"])["test"])
    if "java" in endings and not os.path.exists("/usr/share/java/junit4.jar"):
        return "JUnit 4"
    return next((tool for tool in tools if not shutil.which(tool)), None)


def shell(script: str, cwd: Path) -> None:
    path = f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | GIT_ENV | {"PATH": path}
    subprocess.run(["bash", "-ec", script], cwd=cwd, env=env, check=True, stdout=subprocess.DEVNULL)


def write_files(root: Path, files: dict[str, str]) -> Path:
    root.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


def build(lab: dict, case: dict, folder: Path) -> tuple[Path, Path]:
    """The case's rubric and its submission."""
    instructor = folder / "instructor"
    write_files(instructor, {"lab.toml": lab["rubric"].replace(*case.get("rubric_edit", ("", "")))})
    write_files(instructor, lab.get("instructor", {}))
    for name in ("solution", "holdout"):
        write_files(instructor / name, lab.get(name, {}))
    starter = write_files(instructor / "starter-repo", lab["starter"])
    shell("git init -qb main && git add -A && git commit -qm starter && git tag starter", starter)
    shell(lab.get("after_starter", ":"), starter)
    root = Path(shutil.copytree(starter, folder / "cohort" / case["name"], symlinks=True))
    shell(case.get("checkout", ":"), root)
    write_files(root, lab["solution"] if case.get("base", "solution") == "solution" else {})
    write_files(root, case.get("write", {}))
    for name, old, new in case.get("edit", []):
        text = (root / name).read_bytes().decode()
        if old not in text:
            raise ValueError(f"{case['name']}: {name} does not hold {old!r}")
        write_files(root, {name: text.replace(old, new)})
    commit = "git add -A && git commit -q --allow-empty -m work" if case.get("commit", True) else ":"
    for script in (case.get("before_commit", ":"), commit, case.get("after_commit", ":")):
        shell(script, root)
    if case.get("zip"):
        root = Path(shutil.make_archive(str(root), "zip", root.parent, root.name))
    return instructor / "lab.toml", root


def is_right(case: dict, grade) -> bool:
    flags = {flag.code for flag in grade.review}
    verdict = {
        "pass": grade.status == "pass"
        and flags == set(case.get("review", ()))
        and grade.score == case.get("score", grade.max_score),
        "zero": grade.status == "zero" and bool(set(case.get("zeros", grade.zeros)) & set(grade.zeros)),
        "caught": grade.status == "zero" or (grade.status == "pass" and bool(flags - NOT_EVIDENCE)),
        "lab_error": grade.status == "lab_error" and grade.score is None,
    }[case["expect"]]
    scores = {name: None if value == "null" else value for name, value in case.get("scores", {}).items()}
    outcomes = {name: gate.outcome for name, gate in grade.gates.items()}
    return (
        verdict
        and grade.bonus == case.get("bonus", grade.bonus)
        and scores.items() <= grade.scores.items()
        and case.get("gates", {}).items() <= outcomes.items()
    )
