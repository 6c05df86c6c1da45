"""What the API server said, and which kind of yes or no that is."""

import re
from dataclasses import dataclass, field
from typing import Any

from quotaspec.model.errors import Broken, Missing
from quotaspec.model.fields import Json

_NO_PERMISSION = re.compile(r'User "[^"]*" cannot |attempting to grant RBAC permissions')
_UNREADABLE_QUANTITY = re.compile(r"quantities must match|unable to parse (quantity|numeric part)")


@dataclass(frozen=True)
class Answer:
    method: str
    path: str
    sent: Any
    status: int
    body: Json
    warnings: list[str] = field(default_factory=list)

    @property
    def message(self) -> str:
        return str(self.body.get("message", ""))

    @property
    def accepted(self) -> bool:
        return 200 <= self.status < 300

    @property
    def denied(self) -> bool:
        """Turned down by authorization, before any policy saw it."""
        return self.status == 403 and bool(_NO_PERMISSION.search(self.message))

    @property
    def refused(self) -> bool:
        """Turned down by admission or validation."""
        by_webhook = self.status == 400 and "denied the request" in self.message
        return by_webhook or (self.status in (403, 422) and not self.denied and not self._misspelt)

    @property
    def bad_quantity(self) -> bool:
        return self.status in (400, 422) and bool(_UNREADABLE_QUANTITY.search(self.message))

    @property
    def name_taken(self) -> bool:
        return self.status == 409 and self.body.get("reason") == "AlreadyExists"

    @property
    def _misspelt(self) -> bool:
        # A patch that cannot be decoded gets 422, like an object that is invalid.
        return self.bad_quantity or bool(re.search(r"strict decoding error|cannot unmarshal", self.message))

    def require(self) -> Json:
        """The body of an answer that had to be a yes."""
        if self.denied:
            raise Missing(f"needs a permission: {self.message.partition('forbidden: ')[2] or self.message}")
        if not self.accepted:
            raise Broken(f"{self.method} {self.path.partition('?')[0]} got {self}")
        return self.body

    def __str__(self) -> str:
        # An error about a patch quotes the whole patched object.
        return f"{self.status} " + re.sub(r'Invalid value: "(\{|map\[).*[}\]]": ', "", self.message)
