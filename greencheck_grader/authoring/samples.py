"""The sample labs that come with the package."""

import shutil
from pathlib import Path

import tomli

from greencheck_grader.errors import GraderError
from greencheck_grader.trees.git import run_git
from greencheck_grader.trees.litter import is_litter

_PACKAGE = Path(__file__).parent.parent
# A wheel carries them inside the package, and a checkout has them beside it.
HOME = _PACKAGE / "demo" if (_PACKAGE / "demo").is_dir() else _PACKAGE.parent
DEMO_LAB = "split-bill"


def rubric_of(lab: str) -> Path:
    return HOME / "rubrics" / f"{lab}.toml"


def samples_of(lab: str) -> dict[Path, dict[str, str]]:
    """Each sample's folder, with `why` it is there and what to `expect` of its grade."""
    listed = tomli.loads((HOME / "labs" / lab / "samples.toml").read_text(encoding="utf-8"))
    return {HOME / "labs" / lab / "samples" / name: about for name, about in listed.items()}


def keep_labs(folder: Path) -> list[Path]:
    """Copy each lab into `folder` as git repositories, and return their rubrics."""
    labs = sorted(path.parent.name for path in HOME.glob("labs/*/samples.toml"))
    if taken := next((folder / lab for lab in labs if (folder / lab).exists()), None):
        raise GraderError(f"{taken} exists already.", "Name another folder with --keep.")
    for lab in labs:
        source, target = HOME / "labs" / lab, folder / lab
        for part in ("starter", "solution", "holdout"):
            _copy(source / part, target / part)
        rubric = rubric_of(lab).read_text(encoding="utf-8").replace(f"../labs/{lab}/", "")
        (target / "lab.toml").write_text(rubric, encoding="utf-8")
        _git(
            target / "starter",
            ["init", "-b", "main"],
            ["add", "."],
            ["commit", "-m", "Starter"],
            ["tag", "starter"],
        )
        for sample in samples_of(lab):
            clone = target / "cohort" / sample.name
            _copy(sample, clone)
            shutil.copytree(target / "starter/.git", clone / ".git")
            _git(clone, ["add", "--all"], ["commit", "--allow-empty", "-m", "Hand in"])
    return [folder / lab / "lab.toml" for lab in labs]


def _copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, ignore=lambda _, names: list(filter(is_litter, names)))


def _git(folder: Path, *commands: list[str]) -> None:
    env = {
        "GIT_CONFIG_GLOBAL": "/dev/null",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DIR": ".git",
        "GIT_INDEX_FILE": ".git/index",
    }
    for command in commands:
        run_git(
            "-c", "user.name=Sample", "-c", "user.email=sample@example.com", *command, cwd=folder, env=env
        )
