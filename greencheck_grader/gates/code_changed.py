from greencheck_grader.attempt import Attempt
from greencheck_grader.gates.gate import Gate
from greencheck_grader.grade import Verdict
from greencheck_grader.lab import Kind
from greencheck_grader.syntax.languages import tokens, without_comments
from greencheck_grader.text import count_of


class CodeChanged(Gate, frozen=True, kw_only=True):
    on_by_default = ("refactor",)

    def promise(self, lab_kind: Kind) -> str:
        return "You changed the code itself, and not only its comments or layout."

    def judge(self, attempt: Attempt) -> Verdict:
        trees = (attempt.lab.starter, attempt.tree)

        def code(path: str) -> list[list[str]]:
            return [tokens(without_comments(path, tree.text(path))) for tree in trees]

        changed = [path for path in attempt.revert.changes if (versions := code(path))[0] != versions[1]]
        if changed:
            return Verdict("pass", f"The code changed in {count_of(len(changed), 'file')}.")
        reason = "Apart from comments and layout, the code is the starter's."
        return Verdict(
            "fail", reason, "Check that you saved your work and handed in the right version.", "no_changes"
        )
