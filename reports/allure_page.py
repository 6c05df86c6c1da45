"""Our changes to the page that Allure renders: small, silent on the network, and plain about known bugs."""

import base64
import gzip
import json
import math
import re
from pathlib import Path

from quotaspec.model.results import STOPPED, Summary

POLICY = "default-src data: blob: 'unsafe-inline' 'unsafe-eval'"
_ANALYTICS = re.compile(
    r'<script async src="https://www\.googletagmanager\.com.*?</script>\s*<script>.*?</script>', re.S
)
_FILE = re.compile(r'\bd\("([^"]+)",\s*"([^"]*)"\)')
_APP = re.compile(r'<script\s+src="data:text/javascript;base64,([^"]*)"></script>')
_UNREAD = "data/history/"  # each result holds its own
_FIGURES = re.compile(rb"[0-9a-f-]{8,}|\d+")
# Allure lists a result's message among its steps, though it stands above them already.
_STYLE = '[data-testid="test-result-step"]:has(> [data-tr-focus-id^="__test-error__"]) { display: none; }'


def finish(page: str, run: Summary) -> str:
    start = page.index("<script defer>")
    end = page.index("</script>", start) + len("</script>")
    files = {name: base64.b64decode(data) for name, data in _FILE.findall(page, start, end)}
    files = {name: data for name, data in files.items() if not name.startswith(_UNREAD)}
    files["app.js"] = base64.b64decode(_APP.findall(page, 0, start)[0])
    _count_known_bugs(files, run)
    head = f'<head>\n<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
    before = _ANALYTICS.sub("", _APP.sub("", page[:start])).replace("<head>", head, 1)
    return f"{before}<style>{_STYLE}</style>{_packed(files)}{page[end:]}"


def _count_known_bugs(files: dict[str, bytes], run: Summary) -> None:
    """Allure's percentage leaves out what it counts as skipped, and so would say 100% while bugs reproduce."""
    parts = {f"cluster-{at}/": part for at, part in enumerate(run.by_environment().values())}
    for folder, part in {"": run, **(parts if len(parts) > 1 else {"default/": run})}.items():
        pie = json.loads(files[name := f"widgets/{folder}pie_chart.json"])
        counts = {each["status"]: each["count"] for each in pie["slices"]}
        lived_with = sum(not result.wrong for result in part.having(*STOPPED))
        judged = sum(counts.get(status, 0) for status in ("passed", "failed", "broken")) + lived_with
        percentage = math.floor(counts.get("passed", 0) / (judged or 1) * 10000) / 100
        files[name] = json.dumps({**pie, "percentage": percentage}).encode()


def _packed(files: dict[str, bytes]) -> str:
    """A scenario's files differ little from cluster to cluster. Side by side, they take little more room than one."""
    alike = sorted(files.items(), key=lambda pair: _FIGURES.sub(b"", pair[1][:400]))
    text = json.dumps({name: data.decode("latin-1") for name, data in alike})
    data = base64.b64encode(gzip.compress(text.encode(), compresslevel=6)).decode()
    script = Path(__file__).with_name("unpack.js").read_text()
    return f'<script id="packed" type="application/gzip">{data}</script><script>{script}</script>'
