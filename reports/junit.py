"""junit.xml, for CI systems."""

from xml.etree import ElementTree

from quotaspec.model.results import Summary, Verdict
from quotaspec.model.text import printable
from quotaspec.reports.terminal import explanation

_ELEMENTS = {
    Verdict.FAILED: "failure",
    **dict.fromkeys((Verdict.BROKEN, Verdict.INCONCLUSIVE), "error"),
    **dict.fromkeys((Verdict.SKIPPED, Verdict.KNOWN_BUG, Verdict.NOT_SHOWN), "skipped"),
}


def junit(run: Summary) -> str:
    root = ElementTree.Element("testsuites", name="quotaspec")
    suites: dict[str, ElementTree.Element] = {}

    def add(suite: str, **attributes: str) -> ElementTree.Element:
        if suite not in suites:
            suites[suite] = ElementTree.SubElement(root, "testsuite", name=suite)
        return ElementTree.SubElement(suites[suite], "testcase", attributes)

    for result in run.scenarios:
        case = add(result.environment, classname=result.file, name=result.scenario, time=f"{result.seconds:.3f}")
        if result.verdict in _ELEMENTS:
            message = f"{result.verdict}: {result.step or result.message}"
            if result.verdict is Verdict.SKIPPED:
                message = result.message.partition("\n")[0]
            tag = "skipped" if result.accepted else _ELEMENTS[result.verdict]
            detail = ElementTree.SubElement(case, tag, type=result.verdict.value, message=message)
            detail.text = explanation(result)
    for number, problem in enumerate(run.problems, 1):
        case = add("run", classname="quotaspec", name=f"problem {number}")
        ElementTree.SubElement(case, "error", message=problem.partition("\n")[0]).text = problem
    for element in (root, *suites.values()):
        totals = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
        element.attrib.update({name: str(len(element.findall(f".//{tag}"))) for name, tag in totals.items()})
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + printable(ElementTree.tostring(root, encoding="unicode")) + "\n"
