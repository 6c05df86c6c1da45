"""A canary is a policy of our own, in a namespace that no scenario uses."""

from dataclasses import dataclass

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kind
from quotaspec.kube.waiting import Subject, wait
from quotaspec.model.answer import Cause
from quotaspec.model.errors import Mismatch, Unsettled
from quotaspec.model.fields import Json
from quotaspec.model.quotas import quota_usage


@dataclass(frozen=True)
class Canary:
    api: Api
    kind: Kind
    namespace: str
    purpose: str
    labels: Json  # its namespace has them too

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.namespace, f"{self.namespace}-{self.purpose}")

    def create(self, spec: Json) -> None:
        if not self.kind.namespaced:
            spec = {"quota": spec, "selector": {"labels": {"matchLabels": self.labels}}}
        body = self.kind.typed({"metadata": {"name": self.subject.name, "labels": self.labels}, "spec": spec})
        answer = self.api.request("POST", self.kind.path(self.namespace), body, repeatable=True)
        if answer.cause is not Cause.NAME_TAKEN:  # the name is random, so an earlier attempt of ours took it
            answer.require()

    def await_count(self, key: str, seconds: float) -> None:
        def counted(quotas: list[Json]) -> str | None:
            return None if quotas and key in quota_usage(quotas[0]) else "A new quota got no status."

        try:
            wait(self.api, self.subject, counted, seconds)
        except Mismatch as error:
            raise Unsettled(f"{error} Is the quota controller running?") from None

    def set_spec(self, spec: Json) -> None:
        self._patch({"spec": spec}, "")

    def set_status(self, hard: Json, used: Json) -> None:
        status: Json = {"hard": hard, "used": used}
        if not self.kind.namespaced:
            status = {"total": status, "namespaces": [{"namespace": self.namespace, "status": status}]}
        self._patch({"status": status}, "status")

    def _patch(self, patch: Json, subresource: str) -> None:
        path = self.kind.path(self.namespace, self.subject.name, subresource)
        self.api.request("PATCH", path, patch, repeatable=True).require()
