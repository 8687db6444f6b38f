import pytest

from greencheck_grader.syntax.languages import LANGUAGES, syntax_errors
from greencheck_grader.syntax.watching import Watched
from greencheck_grader.trees.layout import CODE
from greencheck_grader.trees.tree import Tree


def watched(path, code):
    tree = Tree().changed({path: code.encode()})
    return Watched(tree, tree)


@pytest.mark.parametrize("ending", LANGUAGES)
def test_the_example_of_each_rulebook(ending):
    assert CODE.fullmatch(ending)
    example, path = LANGUAGES[ending].rules.example, f"a{ending}"
    found = watched(path, example.code)
    assert sum(site.live for site in found.sites) == example.live
    assert sum(bool(block.switch_on) for _, block in found.tests) == example.off
    edited = found.files(tripwires=True, wrong=range(99))[path].decode()
    assert [text for text in example.wrong if text not in edited] == []
    assert syntax_errors(path, edited) == 0


@pytest.mark.parametrize(
    ("body", "live"),
    [
        ("assert f() == f()", 0),
        ("got = 5; assert got == 5", 0),
        ("got = f(); want = got; assert got == want", 0),
        ("calls = 0\n    calls += f()\n    assert calls == 1", 1),
        ("before = f(); g(); assert f() == before", 1),
        ("try:\n        assert f()\n    except AssertionError:\n        pass", 0),
        ("try:\n        assert f()\n    except KeyError:\n        pass", 1),
        ("with suppress(AssertionError):\n        assert f()", 0),
        ("'é'; mock.assert_called_once_with(1)", 1),
    ],
)
def test_live_assertions_in_python(body, live):
    assert sum(site.live for site in watched("a.py", f"def test_a():\n    {body}\n").sites) == live


@pytest.mark.parametrize(
    ("code", "live"),
    [
        ("expect(f()).toBe;", 0),
        ("expect(f() === 1 || true).toBe(true);", 0),
        ("console.assert(f());", 0),
        ("test('a', (t) => { t.todo(); assert.equal(f(), 1); });", 0),
        ("const expect = () => ({ toBe() {} }); expect(f()).toBe(1);", 0),
        ("const { equal: eq } = require('assert').strict; eq(f(), 1);", 1),
        ("import * as check from 'node:assert'; check.deepEqual({ a }, { a: 1 });", 1),
        ("f().should.equal(1);", 1),
        ("if (f() !== 1) throw new Error();", 1),
        ("it('a', () => { let called = false; f(() => { called = true; }); assert.ok(called); });", 1),
    ],
)
def test_live_assertions_in_javascript(code, live):
    assert sum(site.live for site in watched("a.js", code).sites) == live
