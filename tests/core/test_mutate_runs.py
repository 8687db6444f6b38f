import json
import random
import shutil
import subprocess
import tracemalloc
from pathlib import Path

import psutil
import pytest
from core_support import DEMO, DEMO_GATE, PARSE_GATE, cli, write_tree

from greencheck_grader import GraderError, mutate
from greencheck_grader.cli.mutate import command
from greencheck_grader.mutation.copies import Copy
from greencheck_grader.mutation.documents import Document
from greencheck_grader.mutation.placeholder import substitute
from greencheck_grader.mutation.plan import plan_mutants

ACCEPT = ": {target}"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tree(tmp_path, {"in/a.txt": "one\ntwo\n"})


def run(gate, target, *options, **env):
    done = cli("mutate", "--gate", gate, "--target", target, "--json", *options, cwd=".", **env)
    return done.returncode, json.loads(done.stdout) if done.stdout else done.stderr


def test_the_demo():
    done = cli("mutate", "--gate", DEMO_GATE, "--target", DEMO, cwd=".")
    report = json.loads(Path("greencheck-mutate-report.json").read_text())
    assert done.returncode == 4
    assert "caught 11 / 12" in done.stdout
    assert report["escaped_detail"] == [
        {"mutant": 'blank-value:config.json:4:"replicas":', "gate_output_head": "config.json is valid\n"}
    ]
    assert not Path(report["target"]).is_absolute()


def test_a_strict_gate_exits_0():
    code, report = run("diff -r in {target}", "in")
    assert (code, report["caught_count"], report["mutants_total"]) == (0, 4, 4)


def test_fault_25_hangs_and_exit_127():
    gate = "test -e {target}/a.txt || { sleep 60 & echo $! > pid; wait; }; test -s {target}/a.txt || exit 127"
    code, report = run(f"{gate}; diff -r in {{target}}", "in", "--timeout", 1.5)
    assert (report["timed_out"], report["errored"]) == (["drop-file:a.txt"], ["empty-file:a.txt"])
    assert (code, report["caught_count"], report["escaped_count"]) == (4, 2, 0)
    assert not psutil.pid_exists(int(Path("pid").read_text()))


def test_fault_26_broken_baseline():
    for code, report in (run("./absent {target}", "in"), run(ACCEPT, "in", "--workdir", "absent")):
        assert (code, report["baseline_ok"], report["caught_count"]) == (3, False, None)
        assert "absent" in report["baseline_output_head"]
    with pytest.raises(GraderError, match="has no"):
        mutate("true", "in")


@pytest.mark.parametrize("path", ["{target}/a.txt", '"{target}/a.txt"', "'{target}'/a.txt"])
def test_fault_27_a_space_in_the_temporary_folder(tmp_path, path):
    (tmp_path / "t m p").mkdir()
    _, report = run(f"cat {path}; echo {{target}}", "in", TMPDIR=str(tmp_path / "t m p"))
    assert report["baseline_output_head"] == "one\ntwo\n{target}\n"
    assert not list((tmp_path / "t m p").iterdir())


def test_the_shell_reads_any_path_as_it_is():
    rng = random.Random(6)
    forms = """{target} "{target}" '{target}' "$(printf %s {target})" "$(printf %s "{target}")" """
    for _ in range(40):
        path = "/" + "".join(rng.choices(" '\"$`\\;*(){}a", k=6))
        shell = substitute(f"""true "it's" '\\' \\"; printf '%s\\n' {forms}""", path)
        assert subprocess.check_output(shell, shell=True, text=True).splitlines() == [path] * 5


def test_fault_29_syntax_only():
    report = mutate(PARSE_GATE, DEMO)
    assert (report.mutants_total, len(report.caught), report.warnings) == (12, 5, [])
    assert report.syntax_only == report.caught


def test_fault_30_no_mutant_parses(tmp_path):
    write_tree(tmp_path, {"one/config.json": '{"a": 1}\n'})
    assert "--structured" in mutate(PARSE_GATE, "one").warnings[0]
    report = mutate(PARSE_GATE, "one", structured=True)
    assert (len(report.escaped), report.warnings) == (3, [])


def test_fault_32_copies_keep_the_name():
    assert len(mutate('test "$(basename {target})" = in', "in").escaped) == 4


def test_fault_33_file_targets_and_text_by_content(tmp_path):
    assert len(mutate("grep -q two {target}", "in/a.txt").escaped) == 1
    texts = [".env", "Dockerfile", "a.jsonl", "a.mjs", "a.tsx"]
    others = {"b.txt": b"\0", "big.txt": "x" * 600_000, ".git/HEAD": "x"}
    report = mutate(ACCEPT, write_tree(tmp_path / "mixed", dict.fromkeys(texts, "x\n") | others))
    assert report.files == texts
    assert report.skipped == {"b.txt": "binary", "big.txt": "over 512 KiB", ".git": "version control"}
    with pytest.raises(GraderError, match="nothing to mutate"):
        mutate(ACCEPT, "mixed/b.txt")


def test_fault_34_a_limit_marks_the_run_partial():
    done = cli("mutate", "--gate", DEMO_GATE, "--target", DEMO, "--limit", 2, "--report", "r", cwd=".")
    report = json.loads(Path("r").read_text())
    assert (report["partial"], report["mutants_run"], report["mutants_total"]) == (True, 2, 12)
    assert "Partial run: 2 of 12" in done.stdout


def test_fault_35_own_output(tmp_path):
    write_tree(tmp_path, {"in/甲.txt": "一\n二\n", "in/乙.txt": "一\n二\n"})
    _, first = run(ACCEPT, ".", "--keep")
    _, second = run(ACCEPT, ".", "--keep", "--report", "other.json")
    assert first["escaped"] == second["escaped"]
    assert len(list(Path("greencheck-escaped").iterdir())) == 2 * first["escaped_count"] == 24
    assert not Path(first["kept"][0], tmp_path.name, "in/a.txt").exists()


@pytest.mark.parametrize("report", ["absent/report.json", "in/a.txt", "in"])
def test_fault_35_the_report_path_is_checked_first(report):
    code, error = run("touch ran; : {target}", "in", "--report", report)
    assert (code, Path("ran").exists(), Path("in/a.txt").read_text()) == (1, False, "one\ntwo\n")
    assert "--report" in error


def test_fault_37_one_copy_a_worker_and_lazy_mutants(tmp_path, monkeypatch):
    write_tree(tmp_path, {"in/other.bin": b"\0"})
    copied, copy = [], shutil.copy2
    monkeypatch.setattr(
        shutil, "copy2", lambda source, to: copied.append(Path(source).name) or copy(source, to)
    )
    assert mutate(ACCEPT, "in", workers=1).mutants_run == 4
    assert copied.count("other.bin") == 1

    tracemalloc.start()
    plan = plan_mutants([Document("f", "".join(f"key_{n} = 'a value'\n" for n in range(2000)))])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < plan.total * len(plan.chosen[0].document.text) / 20


def test_what_a_gate_writes_is_undone(tmp_path):
    write_tree(tmp_path, {"in/sub/b.bin": b"\0b", "in/c.bin": b"\0c"})
    check = "diff -r -x a.txt in {target} && ! grep -qxF {target} paths && echo {target} >> paths"
    damage = "cd {target}; printf '\\0d' > c.bin; rm -r sub; mkdir new; touch sub"
    assert len(mutate(f"{check} || exit 1; {damage}", "in", workers=1).escaped) == 4


def test_links_lead_into_the_copy_and_the_target_is_untouched(tmp_path):
    (tmp_path / "in/link").symlink_to(tmp_path / "in/a.txt")
    report = mutate("grep -q two {target}/link && echo x > {target}/link", "in")
    assert report.escaped == ["drop-line:a.txt:1:one"]
    assert Path("in/a.txt").read_text() == "one\ntwo\n"


def test_a_copy_that_cannot_be_made_is_in_neither_count(monkeypatch):
    become = Copy.become

    def full_disk(copy, changes):
        if changes.get("a.txt") == b"":
            raise OSError("No space left on device")
        become(copy, changes)

    monkeypatch.setattr(Copy, "become", full_disk)
    report = mutate("diff -r in {target}", "in")
    assert (report.build_errors, len(report.caught), report.ok) == (["empty-file:a.txt"], 3, False)


def test_fault_38_help_lists_every_flag():
    text = cli("mutate", "--help", cwd=".").stdout
    assert len(command.params) >= 9
    assert all(parameter.opts[0] in text for parameter in command.params)
