from typing import Annotated

import msgspec

from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import Gate
from greencheck_grader.grade import Evidence, Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.syntax.inline import without_inline_tests
from greencheck_grader.text import count_of
from greencheck_grader.trees.tree import Tree, encode


class PatchBudget(Gate, frozen=True, kw_only=True):
    max_lines: Annotated[int, msgspec.Meta(ge=0)]

    def promise(self, lab_kind: Kind) -> str:
        return f"You add and remove at most {count_of(self.max_lines, 'line')} of production code in all."

    def judge(self, attempt: Attempt) -> Verdict:
        lab = attempt.lab
        paths = attempt.production | lab.layout.starter.source
        before, after = (
            Tree().changed({p: encode(without_inline_tests(p, tree.text(p))) for p in paths & tree.keys()})
            for tree in (lab.starter, attempt.tree)
        )
        changed = lab.bench.store.lines_changed(before, after)
        total = sum(changed.values())
        reason = f"{count_of(total, 'line')} added or removed, with a budget of {self.max_lines}."
        if total <= self.max_lines:
            return Verdict("pass", reason)
        largest = sorted(changed, key=lambda path: -changed[path])
        return Verdict(
            "fail",
            reason,
            "Look for a smaller change, and undo any reformatting of lines that you did not need to touch.",
            "patch_budget_exceeded",
            [Evidence(path, detail=count_of(changed[path], "line")) for path in largest],
        )
