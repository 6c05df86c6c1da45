"""How many workers a run gets when nobody says."""

import os
import re

from quotaspec.features import FOLDER
from quotaspec.inputs.options import Options, shard, tag_expression
from quotaspec.inputs.places import Place

_MOST = 8
# A worker takes about a second to start. These are the scenarios that make up for that.
_SHARE_NEARBY, _SHARE_FAR_AWAY = 30, 5


def default_jobs(options: Options, places: list[Place], *, is_ours: bool) -> int:
    """On a cluster of ours the cores are the limit. On another, scenarios mostly wait for answers."""
    scenarios = _estimate(options, places or [Place(FOLDER)])
    if is_ours:
        return max(min(scenarios // _SHARE_NEARBY, (os.cpu_count() or 1) + 1, _MOST), 1)
    return max(min(scenarios // _SHARE_FAR_AWAY, _MOST), 1)


def _estimate(options: Options, places: list[Place]) -> int:
    """Workers start before the files are parsed, so this goes by their look."""
    wanted, count = tag_expression(options.tags or "").evaluate, sum(not place.is_whole for place in places)
    paths = [place.path for place in places if place.is_whole]
    for file in {file for path in paths for file in [path, *path.rglob("*.feature")] if file.is_file()}:
        text = file.read_text(errors="replace") if os.access(file, os.R_OK) else ""
        if wanted([]) or wanted(re.findall(r"(?<!\S)@(\S+)", text)):
            count += len(re.findall(r"^\s*(Scenario|Example)", text, re.MULTILINE))
    return count * (options.repeat or 1) // (shard(options.shard)[1] if options.shard else 1)
