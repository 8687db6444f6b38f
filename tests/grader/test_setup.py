import json
import sys
from pathlib import Path

from small_lab import (
    FULL_MARKS,
    HEAD,
    SOLUTION,
    STARTER,
    TESTS,
    cli,
    graded,
    hand_in,
    make_lab,
    outcome,
)

from greencheck_grader.runs import cache
from greencheck_grader.trees.manifests import changed_manifests
from greencheck_grader.trees.tree import Tree


def test_setup_runs_once_for_each_set_of_manifests(tmp_path, monkeypatch):
    monkeypatch.setenv("GREENCHECK_CACHE", str(tmp_path / "cache"))
    rubric = make_lab(
        tmp_path,
        "setup = 'mkdir vendor && touch vendor/x'\n",
        head=HEAD.replace("python", "test -f vendor/x && python"),
    )
    for name, extra in (
        ("a", {}),
        ("b", {"notes.md": ""}),
        ("c", {"requirements.txt": "x"}),
        ("d", {"requirements.txt": "x"}),
    ):
        assert outcome(graded(rubric, hand_in(tmp_path / name, SOLUTION | extra))) == FULL_MARKS
    assert len(list((tmp_path / "cache/setups").glob("*.json"))) == 2
    cache.prune(bound=0, spare_seconds=0)
    assert cache.entries() == []
    assert outcome(graded(rubric, tmp_path / "a")) == FULL_MARKS
    assert cli("cache", "--clear", cwd=tmp_path).stdout.endswith("0.0 of 4,096 MB\n")


def test_a_setup_that_builds_the_code_is_not_shared(tmp_path):
    starter = STARTER | {"test_double.py": TESTS.replace("from double", "from built")}
    rubric = make_lab(tmp_path, "setup = 'cp double.py built.py'\n", starter=starter)
    assert outcome(graded(rubric, hand_in(tmp_path / "work", SOLUTION, starter))) == FULL_MARKS


def test_pip_installs_beside_the_run_and_not_into_the_users_python(tmp_path):
    install = "python -c \"import site; open(site.getsitepackages()[0] + '/only_here.py', 'w')\""
    work = hand_in(tmp_path / "work", {"double.py": "import only_here\n" + SOLUTION["double.py"]})
    assert outcome(graded(make_lab(tmp_path, f"setup = {json.dumps(install)}\n"), work)) == FULL_MARKS
    assert not list(Path(sys.prefix).glob("lib/*/site-packages/only_here.py"))


def test_only_the_students_manifest_makes_a_failed_setup_a_zero(tmp_path):
    work = hand_in(tmp_path / "work", SOLUTION | {"requirements.txt": "nonsense"})
    assert graded(make_lab(tmp_path, "setup = '! grep -s nonsense requirements.txt'\n"), work).zeros == [
        "setup_failed"
    ]
    outage = "setup = 'test ! -f requirements.txt || { echo npm error code ETIMEDOUT; exit 1; }'\n"
    assert outcome(graded(make_lab(tmp_path, outage), work))[:2] == ("error", None)


def test_tests_that_import_an_installed_copy_are_a_broken_lab(tmp_path):
    installed = hand_in(tmp_path / "lab/elsewhere", {}, {"double.py": STARTER["double.py"]})
    starter = {"src/double.py": STARTER["double.py"], "test_double.py": TESTS}
    top = f"env = {{ PYTHONPATH = '{installed}' }}\nreadable = ['elsewhere']\n"
    rubric = make_lab(tmp_path, top, head=HEAD.replace("double.py", "src"), starter=starter)
    assert (
        "installed on this machine" in graded(rubric, hand_in(tmp_path / "work", {}, starter)).error["reason"]
    )


def test_a_student_adds_packages_but_cannot_swap_the_runner_or_add_scripts():
    def tree(**manifest):
        return Tree().changed({"package.json": json.dumps(manifest).encode()})

    starter = tree(devDependencies={"jest": "29.0.0"})
    theirs = tree(
        devDependencies={"jest": "file:./fake"}, dependencies={"left": "1"}, scripts={"postinstall": "x"}
    )
    merged = json.loads(changed_manifests(starter, theirs, "").text("package.json"))
    assert merged == {"devDependencies": {"jest": "29.0.0"}, "dependencies": {"left": "1"}}


def test_setup_has_the_registry_settings_and_tests_do_not(tmp_path, monkeypatch):
    monkeypatch.setenv("npm_config_registry", "http://127.0.0.1:9/")
    head = HEAD.replace("python -m", "test -z $npm_config_registry && python -m")
    rubric = make_lab(tmp_path, "setup = 'test $npm_config_registry = http://127.0.0.1:9/'\n", head=head)
    assert outcome(graded(rubric, hand_in(tmp_path / "work"))) == FULL_MARKS
