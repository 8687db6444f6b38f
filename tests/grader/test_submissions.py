"""Reading what students hand in, and finding the starter."""

import os
import shutil
import subprocess
import zipfile
import zlib

import pytest
from corpus import shell, write_files
from small_lab import (
    COMMIT,
    FULL_MARKS,
    HEAD,
    SOLUTION,
    STARTER,
    cli,
    graded,
    hand_in,
    make_lab,
    outcome,
    snapshot,
)

from greencheck_grader.errors import GraderError
from greencheck_grader.trees import archive, litter
from greencheck_grader.trees.submission import Submission
from greencheck_grader.trees.tree import Tree


def read(path, tmp_path, ref=None):
    (tmp_path / "scratch").mkdir(exist_ok=True)
    return Submission(path, tmp_path / "scratch", ref).read(
        Tree().changed({n: t.encode() for n, t in STARTER.items()})
    )


def git(folder, *arguments):
    return subprocess.check_output(["git", *arguments], cwd=folder, text=True).strip()


def test_no_hook_filter_or_setting_of_the_student_runs(tmp_path):
    work, trap = hand_in(tmp_path / "work", git=True), f"touch {tmp_path}/ran"
    write_files(work, {".gitattributes": "* filter=mine diff=mine\n", "new.py": ""})
    for key in (
        "core.fsmonitor",
        "filter.mine.clean",
        "filter.mine.smudge",
        "diff.mine.textconv",
        "core.pager",
    ):
        git(work, "config", key, trap)
    for hook in ("post-checkout", "post-index-change", "reference-transaction"):
        write_files(work, {f".git/hooks/{hook}": f"#!/bin/sh\n{trap}\n"})
        (work / ".git/hooks" / hook).chmod(0o755)
    before, rubric = snapshot(work), make_lab(tmp_path, tables="[gates.patch-budget]\nmax-lines = 9")
    assert outcome(graded(rubric, work)) == outcome(graded(rubric, work, ref="main")) == FULL_MARKS
    assert not (tmp_path / "ran").exists()
    assert snapshot(work) == before
    git(work, "status")  # the trap is real
    assert (tmp_path / "ran").exists()


def test_a_checkout_is_tracked_files_and_unignored_ones(tmp_path):
    work = hand_in(tmp_path / "work", SOLUTION | {"kept.log": "", "gone.py": ""}, git=True)
    write_files(work, {".gitignore": "*.log\nbuild/\n", "new.log": "", "new.py": "", "build/x.py": ""})
    (work / "gone.py").unlink()
    assert set(read(work, tmp_path)) == {*STARTER, ".gitignore", "kept.log", "new.py"}


@pytest.mark.parametrize(
    "script",
    [
        "git init -qb main --object-format=sha256 && git add -A && git commit -qm work",
        f"{COMMIT} && git update-index --index-version 4 --split-index && git gc -q",
    ],
)
def test_other_repository_formats(script, tmp_path):
    work = hand_in(tmp_path / "work")
    shell(script, work)
    assert read(work, tmp_path).id == read(work, tmp_path, "main").id


def test_a_tree_has_the_id_that_git_gives_it(tmp_path):
    work = hand_in(tmp_path / "work", {"a/b.txt": "1", "a.b": "2", "a-b/c/d": "3", "é": "4"})
    (work / "link").symlink_to("a.b")
    (work / "a.b").chmod(0o755)
    shell(COMMIT, work)
    assert read(work, tmp_path).id == git(work, "rev-parse", "HEAD^{tree}")


def test_ref_grades_a_commit_and_not_the_disk(tmp_path):
    work, rubric = hand_in(tmp_path / "work", git=True), make_lab(tmp_path)
    write_files(work, STARTER)
    assert (graded(rubric, work).score, graded(rubric, work, ref="HEAD").score) == (0, 100)
    for ref in ("nothing", "--upload-pack=x"):
        assert "has no commit" in graded(rubric, work, ref=ref).error["reason"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root to give files away")
def test_a_repository_of_another_user(tmp_path):
    work = hand_in(tmp_path / "work", git=True)
    subprocess.run(["chown", "-R", "12345", work], check=True)
    assert outcome(graded(make_lab(tmp_path), work, ref="main")) == FULL_MARKS


def test_a_zip_from_a_mac_or_from_windows(tmp_path):
    junk = [
        "__MACOSX/lab/._double.py",
        "lab/.DS_Store",
        "lab/node_modules/x/index.js",
        "lab/env/pyvenv.cfg",
        "lab/env/a",
    ]
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as zipped:
        for name, text in {
            **{f"lab\\{name}": text for name, text in STARTER.items()},
            **dict.fromkeys(junk, ""),
        }.items():
            zipped.writestr(name, text)
    assert set(read(tmp_path / "work.zip", tmp_path)) == set(STARTER)


def test_a_zip_cannot_write_outside_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "up.zip", "w") as zipped:
        zipped.writestr("../../escaped", "")
    with pytest.raises(GraderError, match="outside the zip"):
        read(tmp_path / "up.zip", tmp_path)
    with zipfile.ZipFile(tmp_path / "link.zip", "w") as zipped:
        link = zipfile.ZipInfo("out")
        link.external_attr = 0o120777 << 16
        zipped.writestr(link, str(tmp_path))
        zipped.writestr("out/escaped", "")
    read(tmp_path / "link.zip", tmp_path)
    assert not (tmp_path / "escaped").exists()


def test_links_that_leave_the_tree_are_dropped(tmp_path):
    work = hand_in(tmp_path / "work", {"deep/file": ""})
    links = {
        "absolute": tmp_path,
        "up": "../lab",
        "deep/top": "..",
        "chained": "deep/top/..",
        "loop": "loop",
        "fine": "deep/file",
    }
    for name, target in links.items():
        (work / name).symlink_to(target)
    assert set(read(work, tmp_path)) & set(links) == {"deep/top", "fine"}


def test_limits_are_refused_before_reading(tmp_path, monkeypatch):
    work = hand_in(tmp_path / "work")
    zipped = shutil.make_archive(str(work), "zip", work)
    with (work / "video.mp4").open("wb") as video:
        video.truncate(litter.MAX_BYTES + 1)
    with pytest.raises(GraderError, match=r"video\.mp4"):
        read(work, tmp_path)
    monkeypatch.setattr(archive, "MAX_ENTRIES", 1)
    with pytest.raises(GraderError, match="over the limit"):
        read(tmp_path / zipped, tmp_path)


def test_a_self_check_falls_back_on_the_first_commit_and_says_so(tmp_path):
    rubric = (
        HEAD + 'solution = "../secret"\n[starter]\nfrom = "../starter"\n[gates.holdout]\ndir = "../secret"\n'
    )
    write_files(tmp_path / "secret", {"test_hidden.py": "raise SystemExit(1)"})
    work = hand_in(tmp_path / "work", {"lab.toml": rubric}, git=True)
    write_files(work, SOLUTION)
    grade = graded(work / "lab.toml", work)
    assert (grade.mode, outcome(grade), grade.gates["holdout"].outcome) == (
        "self-check",
        FULL_MARKS,
        "skipped",
    )
    assert "could have changed the rules" in grade.notes[0]
    assert "first commit" in grade.notes[1]


def test_an_instructor_with_no_starter_is_told_the_line_to_add(tmp_path):
    work = hand_in(tmp_path / "work", git=True)
    shell("git tag starter", work)
    grade = graded(write_files(tmp_path / "lab", {"lab.toml": HEAD}) / "lab.toml", work)
    assert (grade.status, grade.score) == ("error", None)
    assert "[starter]\nfrom =" in grade.error["hint"]


def test_the_starter_from_a_tag_beside_the_rubric_and_from_a_url(tmp_path):
    course = hand_in(tmp_path / "course", {"lab.toml": HEAD}, git=True)
    shell("git tag starter", course)
    write_files(tmp_path / "far", {"lab.toml": f'{HEAD}[starter]\nfrom = "{course.as_uri()}"'})
    for rubric in (course / "lab.toml", tmp_path / "far/lab.toml"):
        assert outcome(graded(rubric, hand_in(tmp_path / "work"))) == FULL_MARKS


def test_a_pinned_commit_is_verified(tmp_path):
    work = hand_in(tmp_path / "work", {}, git=True)
    pinned = f'{HEAD}[starter]\ncommit = "{git(work, "rev-parse", "HEAD")}"'
    rubric = write_files(tmp_path / "lab", {"lab.toml": pinned}) / "lab.toml"
    write_files(work, SOLUTION)
    assert outcome(graded(rubric, work)) == FULL_MARKS
    blob = git(work, "rev-parse", "HEAD:test_double.py")
    forged = work / ".git/objects" / blob[:2] / blob[2:]
    forged.unlink()
    forged.write_bytes(zlib.compress(b"blob 4\0pass"))
    assert "damaged git object" in graded(rubric, work).error["reason"]


def test_a_self_check_with_the_rubric_that_init_wrote_finds_a_later_starter(tmp_path):
    starter = hand_in(tmp_path / "starter", {"test_double.py": "a typo"}, git=True)
    shell("git commit -qam mended", hand_in(starter, {}))
    assert cli("init", "starter", cwd=tmp_path).returncode == 0
    shell("git clone -q starter clone && cp lab.toml clone", tmp_path)
    assert outcome(graded(tmp_path / "clone/lab.toml", hand_in(tmp_path / "clone"))) == FULL_MARKS


def test_a_folder_of_many_submissions_is_no_zero(tmp_path):
    hand_in(tmp_path / "class/one"), hand_in(tmp_path / "class/two")
    assert "greencheck-grade cohort" in graded(make_lab(tmp_path), tmp_path / "class").error["hint"]
