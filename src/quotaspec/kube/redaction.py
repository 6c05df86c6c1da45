"""Keeping credentials and the values of Secrets out of everything that is shown or stored."""

import base64
import binascii
import contextlib
import re
from typing import Any

from quotaspec.model.fields import dig

MASK = "[withheld]"
_CREDENTIAL = re.compile(
    r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"  # a service account's token
    r"|sha256~[\w-]{20,}"  # an OpenShift token
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)",
    re.DOTALL,
)
_SECRET_FLAG = re.compile(r"""(--from-literal[= ]+['"]?[^=\s]+=|--docker-password[= ]+)('[^']*'|[^\s"]+)""")
_SHORTEST = 6  # masking shorter values would shred ordinary words; where they stand as fields they go anyway


class Redactor:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def remember(self, value: str) -> None:
        if len(value) >= _SHORTEST:
            self._values.add(value)

    def text(self, text: str) -> str:
        for value in sorted(self._values, key=len, reverse=True):
            text = text.replace(value, MASK)
        if "--" in text:
            text = _SECRET_FLAG.sub(rf"\1{MASK}", text)
        return _CREDENTIAL.sub(MASK, text)

    def secret(self, body: Any) -> Any:
        """A Secret, a patch of one or a list of them without the values, which are remembered: errors echo them."""
        if not isinstance(body, dict):
            return body
        masked = dict(body)
        if isinstance(body.get("items"), list):
            masked["items"] = [self.secret(item) for item in body["items"]]
        for field in ("data", "stringData"):
            if isinstance(body.get(field), dict):
                masked[field] = dict.fromkeys(body[field], MASK)
                for value in map(str, body[field].values()):
                    self.remember(value)
                    self.remember(base64.b64encode(value.encode()).decode())
                    with contextlib.suppress(binascii.Error, ValueError):
                        self.remember(base64.b64decode(value, validate=True).decode())
        if isinstance(annotations := dig(body, "metadata", "annotations"), dict):  # kubectl apply keeps a copy there
            masked["metadata"] = {**body["metadata"], "annotations": dict.fromkeys(annotations, MASK)}
        return masked
