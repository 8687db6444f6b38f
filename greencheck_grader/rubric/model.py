"""What a rubric may say, and the defaults for what it does not."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, structs

from greencheck_grader.gates import GATES
from greencheck_grader.gates.declared_mutant import DeclaredMutant
from greencheck_grader.gates.gate import Gate, Table, Text
from greencheck_grader.gates.group import Group
from greencheck_grader.gates.mutation import Mutation
from greencheck_grader.grade import Role
from greencheck_grader.lab import Kind

Patterns = Annotated[list[Text], Meta(min_length=1)]


class Starter(Table, frozen=True, kw_only=True):
    tag: Text | None = None
    source: Text | None = msgspec.field(default=None, name="from")
    commit: Annotated[str, Meta(pattern="^[0-9a-fA-F]{7,64}$")] | None = None
    accept: list[Text] = []
    full_tests: Text | None = None


class SolutionRef(Table, frozen=True):
    ref: Text


Gates: Any = msgspec.defstruct(
    "Gates",
    [(name.replace("-", "_"), gate | None, None) for name, gate in GATES.items()],
    bases=(Table,),
    module=__name__,
    frozen=True,
)


@dataclass(frozen=True)
class Rule:
    """A gate that is on, with its role and weight settled."""

    name: str
    gate: Gate
    role: Role
    weight: float


class Rubric(Table, frozen=True, kw_only=True):
    name: Text
    test: Text
    src: Patterns
    tests: Patterns
    setup: Text | None = None
    timeout: Annotated[float, Meta(gt=0, le=86_400)] = 60
    solution: Text | SolutionRef | None = None
    kind: Kind = "implement"
    skipped_tests: Literal["run", "ignore"] | None = None
    skipped_tests_except: list[Text] = []
    workdir: str = ""
    env: dict[Annotated[str, Meta(pattern=r"^[A-Za-z_]\w*$")], str] = {}
    network: bool = False
    readable: list[Text] = []
    max_memory_mb: Annotated[int, Meta(ge=16)] = 4096
    support: Text | list[Text] = []
    report: Text | None = None
    starter: Starter = Starter()
    gates: Gates = Gates()
    mutants: list[DeclaredMutant] = []
    groups: list[Group] = []

    def __post_init__(self) -> None:
        inside = {
            "workdir": [self.workdir],
            "report": [self.report or ""],
            "src": self.src,
            "tests": self.tests,
        }
        for key, paths in inside.items():
            for path in paths:
                if (
                    ".." in path.split("/")
                    or "\\" in path
                    or (key in ("workdir", "report") and path[:1] == "/")
                ):
                    raise ValueError(
                        f'Expected `{key}` to be a path inside the lab, written with "/", got "{path}"'
                    )
        for key in ("mutants", "groups"):
            names = [entry.name for entry in getattr(self, key)]
            if twice := next((name for name in names if names.count(name) > 1), None):
                raise ValueError(f'Expected each of `{key}` to have a name of its own, got "{twice}" twice')
        for pattern in self.skipped_tests_except:
            try:
                re.compile(pattern)
            except (re.error, OverflowError) as error:
                raise ValueError(
                    f"Expected regular expressions in `skipped-tests-except` ({error})"
                ) from None
        if self.skipped_tests_except and not self.skipped_tests:
            raise ValueError("Expected `skipped-tests` beside `skipped-tests-except`")

    @property
    def root(self) -> str:
        """The lab's folder within the repository; "" for the top."""
        return posixpath.normpath(f"/{self.workdir}")[1:]

    def rules(self) -> list[Rule]:
        # Where groups or mutants carry the score, the gates only guard it.
        guarding = self.kind == "write-tests" or any(
            group.role == "scored" and group.enabled for group in self.groups
        )
        gates: dict[str, Gate] = {}
        for name, kind in GATES.items():
            listed = getattr(self.gates, name.replace("-", "_"))
            by_default = self.kind in kind.on_by_default
            if self.kind in kind.applies_to and (listed or by_default):
                gate = listed or kind()
                weight = 0 if guarding else kind.usual_weight
                gates[name] = _with_defaults(gate, "required", weight) if by_default else gate
        gates |= {f"mutant:{mutant.name}": mutant for mutant in self.mutants}
        gates |= {f"group:{group.name}": group for group in self.groups}
        gates = {name: gate for name, gate in gates.items() if gate.enabled}
        if self.kind == "write-tests":
            mutating = {
                name: gate for name, gate in gates.items() if isinstance(gate, (Mutation, DeclaredMutant))
            }
            gates |= _sharing_100(mutating)
        settled = {name: _with_defaults(gate, "stretch", 0) for name, gate in gates.items()}
        return [Rule(name, gate, gate.role or "stretch", gate.weight or 0) for name, gate in settled.items()]


def _with_defaults(gate: Gate, role: Role, weight: float) -> Gate:
    return structs.replace(
        gate, role=gate.role or role, weight=weight if gate.weight is None else gate.weight
    )


def _sharing_100(gates: Mapping[str, Gate]) -> dict[str, Gate]:
    counted = {name: gate for name, gate in gates.items() if gate.role != "stretch"}
    left = max(0, 100 - sum(gate.weight or 0 for gate in counted.values()))
    sharers = sum(gate.weight is None for gate in counted.values())
    return {name: _with_defaults(gate, "scored", left / max(1, sharers)) for name, gate in counted.items()}
