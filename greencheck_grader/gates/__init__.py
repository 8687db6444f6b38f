"""The gates, in the order in which they are shown. To add one, write its file and list it here."""

from greencheck_grader.gates.added_tests import AddedTests
from greencheck_grader.gates.assertion_floor import AssertionFloor
from greencheck_grader.gates.canary import Canary
from greencheck_grader.gates.code_changed import CodeChanged
from greencheck_grader.gates.gate import Gate
from greencheck_grader.gates.green_submission import GreenSubmission
from greencheck_grader.gates.holdout import Holdout
from greencheck_grader.gates.mutation import Mutation
from greencheck_grader.gates.patch_budget import PatchBudget
from greencheck_grader.gates.red_starter import RedStarter
from greencheck_grader.gates.src_revert import SrcRevert
from greencheck_grader.gates.starter_tests import StarterTests

GATES: dict[str, type[Gate]] = {
    "red-starter": RedStarter,
    "green-submission": GreenSubmission,
    "src-revert": SrcRevert,
    "code-changed": CodeChanged,
    "assertion-floor": AssertionFloor,
    "starter-tests": StarterTests,
    "canary": Canary,
    "holdout": Holdout,
    "patch-budget": PatchBudget,
    "added-tests": AddedTests,
    "mutation": Mutation,
}
