import json
import random

import pytest
import tomli

from greencheck_grader.mutation.documents import Document, Edit
from greencheck_grader.mutation.engine import Mutant, distinct
from greencheck_grader.mutation.plan import distinct_edits, plan_mutants

TOML = """# a comment
title = "a # b" # trailing
"odd.key" = 'x'
dotted.key = 1_000
when = 1979-05-27 07:32:00Z
text = \"""two
[lines] \\\""" ""\"""
list = [ # why
  1, [2, "]"],
  {a = true, b = {}},
]
[[fruit]]
name = '''it's'''
[fruit.skin]
colour = "red"
[[fruit]]
[ "last" . one ]
zero = 0.0"""


def mutants(path, content, structured=False):
    document = Document.of(path, content if isinstance(content, bytes) else content.encode())
    built = (planned.build() for planned in plan_mutants([document], structured).chosen)
    return {mutant.name: mutant.changes[path] for mutant in built}


def named(found, operator):
    return {name: data for name, data in found.items() if name.startswith(operator)}


def test_every_operator_in_order():
    text = "# REQ-1 login\nport: 80\n\n## A heading that is much too long to show\nsee REQ-1, A_Z\n"
    found = mutants("a.md", text)
    assert list(found) == [
        "drop-file:a.md",
        "empty-file:a.md",
        "drop-section:a.md#port: 80",
        "drop-section:a.md### A heading that is much to...",
        "drop-line:a.md:2:port: 80",
        "drop-line:a.md:5:see REQ-1, A_Z",
        "blank-value:a.md:2:port:",
        "break-ref:a.md:REQ-1->REQ-Z",
        "break-ref:a.md:A_Z->A_Y",
        "dup-id:a.md:REQ-1",
    ]
    assert found["dup-id:a.md:REQ-1"] == f"{text}## REQ-1\n".encode()


def test_operators_run_across_files_and_a_limit_keeps_the_total():
    plan = plan_mutants([Document.of(name, b"x\ny\n") for name in "ab"], limit=3)
    assert [planned.name for planned in plan.chosen] == ["drop-file:a", "drop-file:b", "empty-file:a"]
    assert plan.total == 8


@pytest.mark.parametrize(
    "line, blank",
    [("a = 'x y',", "a = '',"), ('"a": -1.5', '"a": 0'), ("a: true", "a: false"), ('"a": [', '"a": ')],
)
def test_blank_values(line, blank):
    assert list(named(mutants("f", line), "blank-value").values()) == [blank.encode()]


def test_fault_28_blank_values_are_not_mutated():
    assert not named(mutants("f.json", '{\n"a": 0,\n"b": false,\n"c": "",\n"d": null\n}\n'), "blank-value")


def test_fault_30_structured_operators():
    found = mutants("p.json", '{"lint:fix": "eslint", "n": [1]}', structured=True)
    assert found["empty-value:p.json:1:lint:fix"] == b'{"lint:fix": "", "n": [1]}'
    assert found["drop-key:p.json:1:n"] == b'{"lint:fix": "eslint"}'
    assert found["wrong-type:p.json:1:n.0"] == b'{"lint:fix": "eslint", "n": ["text"]}'
    assert mutants("a.yml", "title: two words\n", True)["empty-value:a.yml:1:title"] == b"title: \n"
    assert mutants("a.ini", "[a]\nx=1\n[b]\ny=2\n", True)["drop-table:a.ini:1:[a]"] == b"[b]\ny=2\n"


def test_fault_31_only_the_mutated_bytes_change():
    found = mutants("a.ini", b"\xef\xbb\xbfa = 1\r\nb = caf\xe9\r\nc\x85d")
    assert found["blank-value:a.ini:1:a ="] == b"\xef\xbb\xbfa = 0\r\nb = caf\xe9\r\nc\x85d"
    assert found["drop-line:a.ini:1:a = 1"] == b"\xef\xbb\xbfb = caf\xe9\r\nc\x85d"
    assert mutants("a.md", "# T\r\nx")["dup-id:a.md:T"] == b"# T\r\nx\r\n## T\r\n"


def test_fault_36_whole_words_comments_and_headings():
    assert mutants("a.md", "REQ-10\nREQ-1\n")["break-ref:a.md:REQ-1->REQ-Z"] == b"REQ-10\nREQ-Z\n"
    assert list(named(mutants("a.c", "#include <a>\n// b\n"), "drop-line")) == [
        "drop-line:a.c:1:#include <a>"
    ]
    for path, text in (("a.py", "pass\n# note\npass\n"), ("a.md", "```\n# note\nx\n```\n")):
        assert not named(mutants(path, text), ("drop-section", "dup-id"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_structured_toml_always_parses_and_differs(line_end):
    text = TOML.replace("\n", line_end)
    planned = plan_mutants([Document.of("a.toml", text.encode())], True).chosen[2:]
    assert len(planned) > 40
    for each in planned:
        assert tomli.loads(each.build().changes["a.toml"].decode()) != tomli.loads(text), each.name


def random_json(rng, depth=3):
    def word():
        return "".join(rng.choices("a:,.#'\"\\]}= é\n", k=rng.randint(0, 4)))

    if depth < 3 and (not depth or rng.random() < 0.5):
        return rng.choice([word(), 0, -1.5e30, 7, True, False, None])
    items = [random_json(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    return items if rng.random() < 0.5 else {word(): item for item in items}


def test_structured_json_always_parses_and_differs():
    rng = random.Random(4)
    for _ in range(200):
        value = random_json(rng)
        text = json.dumps(value, indent=rng.choice([None, 2]), ensure_ascii=False)
        found = named(mutants("a.json", text, True), ("drop-key", "empty-value", "wrong-type"))
        assert bool(found) == bool(value)
        for name, data in found.items():
            assert json.dumps(json.loads(data)) != json.dumps(value), name


def test_distinct_edits_agrees_with_the_engine():
    rng = random.Random(5)
    for _ in range(300):
        document = Document("f", "".join(rng.choices("ab\0", k=rng.randint(0, 8))))
        spans = (sorted(rng.choices(range(len(document.text) + 1), k=2)) for _ in range(20))
        edits = [Edit(str(n), *span, rng.choice(["", "a", "ab", "\0"])) for n, span in enumerate(spans)]
        built = [Mutant(edit.name, {"f": document.edited(edit)}) for edit in edits]
        expected = [mutant.name for mutant in distinct(built, {"f": document.text.encode()}.get)]
        assert [edit.name for edit in distinct_edits(document.text, edits)] == expected
