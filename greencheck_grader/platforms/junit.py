"""JUnit XML: a suite for each student, and a test case for each gate."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from greencheck_grader.appeals.gradebook import Standing
from greencheck_grader.reports.wording import explanation
from greencheck_grader.text import printable

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def junit_xml(lab: str, standings: Sequence[Standing]) -> bytes:
    root = Element("testsuites", name=lab)
    root.extend(map(_suite, standings))
    for element in (root, *root):
        for name, tag in _COUNTED.items():
            if element is not root or name != "skipped":
                element.set(name, str(sum(1 for _ in element.iter(tag))))
    ElementTree.indent(root)
    # Nor does XML allow these two characters.
    text = re.sub("[\ufffe\uffff]", "\ufffd", printable(ElementTree.tostring(root, encoding="unicode")))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode()


def _suite(standing: Standing) -> Element:
    student, grade, ruling = standing.row.student, standing.grade, standing.ruling
    suite = Element("testsuite", name=student)
    properties = SubElement(suite, "properties")
    values = [(name, getattr(ruling, name)) for name in ("status", "score", "max_score", "bonus")]
    values += [("decision", decision) for decision in ruling.decisions]
    for name, value in [*values, *(("review", code) for code in standing.row.review)]:
        SubElement(properties, "property", name=name, value="" if value is None else str(value))
    if not grade.gates:
        case = SubElement(suite, "testcase", classname=student, name="grade")
        if ruling.score is None:
            kind = "skipped" if ruling.status == "missing" else "error"
            SubElement(case, kind, message=standing.row.note or "Nothing was handed in.")
    for name, gate in grade.gates.items():
        case = SubElement(suite, "testcase", classname=student, name=name)
        if name in ruling.waived:
            SubElement(case, "skipped", message=f"Waived: {gate.reason}")
        elif gate.outcome == "fail" and gate.role != "stretch":
            SubElement(case, "failure", message=gate.reason).text = explanation(
                gate.reason, gate.evidence, gate.hint
            )
        elif gate.outcome == "fail":
            SubElement(case, "skipped", message=f"Optional, and not met: {gate.reason}")
        elif gate.outcome == "skipped":
            SubElement(case, "skipped", message=gate.reason)
    return suite
