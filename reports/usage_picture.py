"""A quota's usage over a scenario, as a picture: a line for each key, against its limit and the steps."""

import html
from dataclasses import dataclass

from quotaspec.model.quantity import quantity
from quotaspec.model.text import printable
from quotaspec.scenario.record import Reading, Record

_WIDTH, _LEFT, _RIGHT = 720, 16, 590
_PANEL, _PLOT, _ROW = 112, 64, 18
_MOST_PANELS = 8
_STYLE = (
    "text{font:13px sans-serif;fill:#1c2330}.key{font-weight:bold}path{fill:none}.step{stroke:#d9dde5}"
    ".used{stroke:#2b6cb8;stroke-width:2.5}circle{fill:#2b6cb8}text.used{stroke:none;fill:#2b6cb8}"
    ".limit{stroke:#c53030;stroke-dasharray:6 4;stroke-width:1.5}text.limit{stroke:none;fill:#c53030}"
)


@dataclass(frozen=True)
class _Clock:
    """Each step is as wide as the next, or one that waits in vain would leave the others no room."""

    starts: list[float]  # of each step, and then the end

    def x(self, time: float) -> float:
        at = max(sum(start <= time for start in self.starts[:-1]) - 1, 0)
        share = (time - self.starts[at]) / (self.starts[at + 1] - self.starts[at] or 1)
        return round(_LEFT + (_RIGHT - _LEFT) * (at + min(max(share, 0), 1)) / (len(self.starts) - 1), 1)


def usage_picture(record: Record, steps: list[str], ended: float) -> str:
    series: dict[tuple[str, str], list[Reading]] = {}
    for reading in record.usage:
        for key in reading.used:
            series.setdefault((reading.quota, key), []).append(reading)
    clock = _Clock([*(step.started for step in record.steps), ended])
    # What has moved is the more telling.
    shown = sorted(series.items(), key=lambda pair: len({each.used[pair[0][1]] for each in pair[1]}) == 1)
    parts, top = [], 0
    for (quota, key), readings in shown[:_MOST_PANELS]:
        parts += [_text(_LEFT, top + 20, f'{key} in "{quota}"', "key"), *_panel(key, readings, clock, top + 30)]
        top += _PANEL
    legend = [
        f"{number}. {step[:80]}{'…' if step[80:] else ''}  ({clock.starts[number] - clock.starts[number - 1]:.2f} s)"
        for number, step in enumerate(steps[: len(record.steps)], 1)
    ]
    legend += [f"{len(shown) - _MOST_PANELS} more keys are under Policies."] if shown[_MOST_PANELS:] else []
    parts += [_text(_LEFT, top + 24 + _ROW * row, line) for row, line in enumerate(legend)]
    height = top + 20 + _ROW * len(legend)
    frame = f'<rect width="100%" height="100%" fill="#fff"/><style>{_STYLE}</style>'
    size = f'viewBox="0 0 {_WIDTH} {height}" width="{_WIDTH}" height="{height}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{frame}{"".join(parts)}</svg>'


def _panel(key: str, readings: list[Reading], clock: _Clock, top: int) -> list[str]:
    lines = {
        "limit": [(each.time, each.hard[key]) for each in readings if key in each.hard],
        "used": [(each.time, each.used[key]) for each in readings],
    }
    highest = max(quantity(amount) for points in lines.values() for _, amount in points) or 1

    def y(amount: str) -> float:
        return round(top + _PLOT * float(1 - quantity(amount) / highest), 1)

    parts = [f'<path class="step" d="M{_LEFT} {top + _PLOT}H{_RIGHT}"/>']
    for number, start in enumerate(clock.starts[:-1], 1):
        parts.append(f'<path class="step" d="M{clock.x(start)} {top}v{_PLOT + 16}"/>')
        parts.append(_text(clock.x(start) + 4, top + _PLOT + 15, str(number)))
    last = {name: points[-1][1] for name, points in lines.items() if points}
    for name in last:
        (time, amount), *rest = lines[name]
        turns = "".join(f"H{clock.x(time)}V{y(amount)}" for time, amount in rest)
        parts.append(f'<path class="{name}" d="M{clock.x(time)} {y(amount)}{turns}H{_RIGHT}"/>')
    parts.append(f'<circle cx="{_RIGHT}" cy="{y(last["used"])}" r="4"/>')
    free = float(top)
    for name in sorted(last, key=lambda name: y(last[name])):  # two labels at one height would overlap
        free = max(free, y(last[name]))
        parts.append(_text(_RIGHT + 10, free + 4, f"{'last' if name == 'used' else name}: {last[name]}", name))
        free += 15
    return parts


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text class="{style}" x="{x}" y="{y}">{html.escape(printable(text))}</text>'
