"""Short guides to checking a check, each a SKILL.md file that a person or a coding agent can follow."""

import re
from pathlib import Path
from typing import NamedTuple

from greencheck_grader.errors import GraderError, did_you_mean


class Skill(NamedTuple):
    name: str
    description: str
    text: str


def all_skills() -> list[Skill]:
    skills = []
    for path in sorted(Path(__file__).parent.glob("*/SKILL.md")):
        text = path.read_text(encoding="utf-8")
        header = dict(re.findall(r"^(\w+): (.+)$", text.split("---")[1], re.MULTILINE))
        skills.append(Skill(header["name"], header["description"], text))
    return skills


def find_skill(name: str) -> Skill:
    skills = {skill.name: skill for skill in all_skills()}
    if name.lower() not in skills:
        hint = f"{did_you_mean(name, skills)} The skills are: {', '.join(skills)}."
        raise GraderError(f'There is no skill "{name}".', hint.strip())
    return skills[name.lower()]
