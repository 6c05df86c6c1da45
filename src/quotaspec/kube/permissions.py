"""Asking authorization."""

from quotaspec.kube.api import Api

_REVIEWS = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"


def permits(api: Api, verb: str, resource: str, namespace: str = "") -> bool:
    """The resource is written plural.group/subresource."""
    name, _, subresource = resource.partition("/")
    plural, _, group = name.partition(".")
    asked = {"verb": verb, "resource": plural, "group": group, "subresource": subresource, "namespace": namespace}
    review = api.request("POST", _REVIEWS, {"spec": {"resourceAttributes": asked}}, repeatable=True)
    return bool(review.require()["status"]["allowed"])
