"""What fit found, for a person: a table, the causes, and a picture."""

import html
from fractions import Fraction

import yaml

from quotaspec.fit.results import Allowance, Findings, Fit, Refusal, Stage
from quotaspec.model.quantity import quantity, times
from quotaspec.model.text import columns, printable, some

_MEANINGS = {
    Fit.FITS: "fits",
    Fit.SLOWED: "is slowed: it finishes, but some pods wait for room",
    Fit.STUCK: "is stuck: it cannot finish",
    None: "has no verdict, since an earlier stage is stuck",
}
_MOST_REFUSALS = 20
_MOST_NOT_PLAYED = 5  # for each reason


def text(findings: Findings) -> str:
    parts = [table(findings.stages), *map(verdict, findings.stages), _costs(findings.stages), not_played(findings)]
    return printable("\n\n".join(filter(None, parts)))


def table(stages: list[Stage]) -> str:
    """Each key that the policy limits or the application uses. A * marks a need above the quota."""
    rows = [["", "quota", *(stage.name for stage in stages)]]
    several = len({each.quota for each in stages[0].allowances}) > 1
    for at, first in enumerate(stages[0].allowances):
        needs = [
            f"{each.needs or '?'}{' *' if each.is_short else ''}" for each in (stage.allowances[at] for stage in stages)
        ]
        rows.append([f"{first.key} ({first.quota})" if several else first.key, first.hard, *needs])
    limited = {each.key for each in stages[0].allowances}
    for key in dict.fromkeys(key for stage in stages for key in stage.needs if key not in limited):
        if any(quantity(stage.needs.get(key, 0)) for stage in stages):
            rows.append([key, "-", *(stage.needs.get(key, "0") for stage in stages)])
    return columns([*rows, ["verdict", "", *(stage.verdict or "-" for stage in stages)]])


def verdict(stage: Stage) -> str:
    lines = [f"{stage.name} {_MEANINGS[stage.verdict]}."]
    lines += [f"  {_shortfall(each)}" for each in stage.allowances if each.is_short]
    at_fault = [each for each in stage.refusals if each.at_fault]
    lines += [f"  {_cause(each)}" for each in at_fault[:_MOST_REFUSALS]]
    if at_fault[_MOST_REFUSALS:]:
        lines.append(f"  ... and {len(at_fault) - _MOST_REFUSALS} more, which --json lists")
    if losers := [each for each in stage.refusals if not each.at_fault]:
        lines.append(f"  No room was left for {some([each.object for each in losers], _MOST_NOT_PLAYED)}:")
        lines.append(f"    {losers[0].message}")
    if stage.uncounted:
        lines.append(f"  The needs leave out what is refused under any quota: {some(stage.uncounted, _MOST_REFUSALS)}")
    return "\n".join(lines)


def not_played(findings: Findings) -> str:
    by_reason: dict[str, list[str]] = {}
    for name, reason in findings.not_played.items():
        by_reason.setdefault(reason, []).append(name)
    lines = [f"  {some(names, _MOST_NOT_PLAYED)}: {reason}" for reason, names in by_reason.items()]
    return "\n".join(["Not played:", *lines]) if lines else ""


def suggested_quota(findings: Findings) -> dict[str, object]:
    return {
        "apiVersion": "v1",
        "kind": "ResourceQuota",
        "metadata": {"name": "suggested"},
        "spec": {"hard": findings.suggestion()},
    }


def suggestion(findings: Findings) -> str:
    remarks = ["# The smallest quota under which every stage fits"]
    if unstated := sorted({key for stage in findings.stages for key in stage.unstated if "." in key}):
        remarks.append(f"# It leaves out {', '.join(unstated)}, for which some container states no figure")
    if uncounted := sorted({name for stage in findings.stages for name in stage.uncounted}):
        remarks.append(f"# No quota makes room for {', '.join(uncounted)}, which something else refuses")
    return printable("\n".join([*remarks, yaml.safe_dump(suggested_quota(findings), sort_keys=False).rstrip()]))


def picture(stages: list[Stage]) -> str:
    """An SVG with a group of bars for each limited key: its need in each stage, against a line at the limit."""
    groups = [[stage.allowances[at] for stage in stages] for at in range(len(stages[0].allowances))]
    groups = [group for group in groups if group[0].needs is not None]
    parts, top = [], 10
    for group in groups:
        parts += _bars(group, stages, top)
        top += 34 + 20 * len(stages)
    style = "text{font:13px sans-serif;fill:#1c2330}.key{font-weight:bold}"
    frame = f'<rect width="100%" height="100%" fill="#fff"/><style>{style}</style>'
    size = f'viewBox="0 0 640 {top}" width="640" height="{top}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{frame}{"".join(parts)}</svg>'


def _bars(group: list[Allowance], stages: list[Stage], top: int) -> list[str]:
    left, width, hard = 80, 440, quantity(group[0].hard)
    scale = width / (max(hard, *(quantity(each.needs or 0) for each in group)) or Fraction(1))
    title = html.escape(printable(f"{group[0].key} in {group[0].quota}: at most {group[0].hard}"))
    parts = [f'<text class="key" x="10" y="{top + 14}">{title}</text>']
    for row, (each, stage) in enumerate(zip(group, stages, strict=True)):
        y, length = top + 22 + 20 * row, float(quantity(each.needs or 0) * scale)
        colour = "#d9453c" if each.is_short else "#3b82c4"
        parts.append(f'<text x="10" y="{y + 12}">{stage.name}</text>')
        parts.append(f'<rect x="{left}" y="{y}" width="{length:.1f}" height="15" fill="{colour}"/>')
        parts.append(f'<text x="{left + width + 12}" y="{y + 12}">{html.escape(each.needs or "")}</text>')
    limit = left + float(hard * scale)
    return [*parts, f'<path d="M{limit:.1f} {top + 18}v{20 * len(stages) + 4}" stroke="#1c2330" stroke-width="2"/>']


def _shortfall(each: Allowance) -> str:
    assert each.needs
    gap = times([(each.needs, 1), (each.hard, -1)])
    return f'{each.key} is {gap} short: it needs {each.needs}, and quota "{each.quota}" allows {each.hard}'


def _cause(refusal: Refusal) -> str:
    containers = f", container {', '.join(refusal.containers)}" if refusal.containers else ""
    return f"{refusal.object}{containers}: {refusal.message}"


def _costs(stages: list[Stage]) -> str:
    stage = max(stages, key=lambda each: quantity(each.needs.get("pods", 0)))
    keys = ("requests.cpu", "requests.memory")
    rows = [[each.object, str(each.pods), *(each.requests.get(key, "0") for key in keys)] for each in stage.costs]
    return columns([[f"Costliest in {stage.name}", "pods", *keys], *rows]) if rows else ""
