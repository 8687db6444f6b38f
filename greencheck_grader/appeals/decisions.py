"""decisions.toml. It is the instructor's: we add to its end, and change nothing else in it."""

from pathlib import Path

import msgspec

from greencheck_grader.appeals import stored
from greencheck_grader.appeals.ruling import Decision
from greencheck_grader.files import write_atomically

DECISIONS = "decisions.toml"
_HEAD = (
    "# Decisions on the grades in this folder. Students see each reason.\n"
    "# After an edit, run `greencheck-grade appeals apply` on the folder.\n"
    f"format = {stored.FORMAT}\n"
)
_HINT = (
    "Each [[decision]] has student, submission (the content id), reason, "
    'and one of waive = "GATE", score = NUMBER and uphold = "GATE".'
)


class _File(msgspec.Struct, forbid_unknown_fields=True):
    format: int = stored.FORMAT
    decision: list[Decision] = []


def read_decisions(out: Path) -> list[Decision]:
    path = out / DECISIONS
    if not path.exists() and not path.is_symlink():
        return []
    return stored.parse(stored.read_text(path), _File, path, _HINT).decision


def add_decision(out: Path, decision: Decision) -> None:
    path = (out / DECISIONS).resolve()  # it may be a link into the instructor's own repository
    text = (stored.read_text(path) if path.exists() else _HEAD).rstrip("\n")
    text += f"\n\n[[decision]]\n{stored.as_toml(decision)}"
    stored.parse(text, _File, path, _HINT)
    write_atomically(path, text.encode())
