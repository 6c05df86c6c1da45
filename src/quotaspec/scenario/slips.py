"""Words that would let a step pass because they are misspelt."""

from quotaspec.kube.discovery import Kind
from quotaspec.model.errors import Slip
from quotaspec.model.fields import Json, absences
from quotaspec.model.quotas import quota_limits
from quotaspec.policy.cluster import Cluster
from quotaspec.policy.counting import counted_kind, counted_resource
from quotaspec.scenario.record import Record


def check_absences(kind: Kind, fields: Json, cluster: Cluster, record: Record) -> None:
    """What is expected to be absent must be a field of the kind, or a key that the scenario has come across."""
    paths = list(absences(fields))
    if paths:
        cluster.schema.check(kind, fields)
    for path in paths:
        if not (cluster.schema.has_field(kind, path) or record.has_key(path[-1]) or counted_kind(path[-1], cluster)):
            raise Slip(
                f'{".".join(path[:-1])} has no "{path[-1]}", but the scenario never used that key: is it misspelt?'
            )


def dead_keys(quota: Json, cluster: Cluster) -> dict[str, str]:
    """Each key of a quota that nothing counts, and so admits everything, with what to say of it."""
    remarks = {}
    for key, amount in quota_limits(quota).items():
        if amount is not None and not counted_kind(key, cluster):
            near = cluster.kinds.find(counted_resource(key, cluster) or key)
            hint = f': do you mean "count/{near.resource}"?' if near else "."
            remarks[key] = f'Nothing counts "{key}", so it limits nothing{hint}'
    return remarks
