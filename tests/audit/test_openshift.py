"""OpenShift's kinds, on a plain control plane where CRDs stand in for them.

No OpenShift controller runs here: the tests write each status, in the shape that real servers give it. So they test
our reading of those objects, and not what OpenShift does.
"""

from pathlib import Path

import pytest
from audit.tenants import found, pod
from fit.apps import container, item, limits, quota, workload
from support.cli import until
from support.proxy import spoiling_proxy, status

from quotaspec.model.errors import BadInput

KINDS = {
    "ClusterResourceQuota": ("quota", "Cluster"),
    "AppliedClusterResourceQuota": ("quota", "Namespaced"),
    "Project": ("project", "Cluster"),
    "DeploymentConfig": ("apps", "Namespaced"),
    "ImageStream": ("image", "Namespaced"),
}
CLUSTER_QUOTAS = "/apis/quota.openshift.io/v1/clusterresourcequotas"
RECREATE = {"type": "Recreate"}


@pytest.fixture(scope="module", autouse=True)
def stand_ins(live):
    assert not live.platform.quota_views  # settled now, so that tenants are made as on any Kubernetes
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for kind, (group, scope) in KINDS.items():
        names = {"kind": kind, "plural": f"{kind.lower()}s"}
        spec = {"group": f"{group}.openshift.io", "scope": scope, "names": names}
        spec["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        metadata = {"name": f"{names['plural']}.{spec['group']}"}
        path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
        live.api.request("POST", path, {"metadata": metadata, "spec": spec}).require()
    for kind, (group, _) in KINDS.items():
        path = f"/apis/{group}.openshift.io/v1"
        until(lambda kind=kind, path=path: f"'{kind}'" in str(live.api.request("GET", path).body))


def openshift(kind, name, **fields):
    return {**item(kind, name, **fields), "apiVersion": f"{KINDS[kind][0]}.openshift.io/v1"}


def create(tenant, body):
    scope = f"namespaces/{tenant.name}/" if KINDS[body["kind"]][1] == "Namespaced" else ""
    path = f"/apis/{body['apiVersion']}/{scope}{body['kind'].lower()}s"
    return tenant.cluster.api.request("POST", path, body).require()


def mark(tenant, team, field="labels"):
    tenant.project.patch("namespace", tenant.name, {"metadata": {field: {"team": team}}})


class Team:
    """Projects under the cluster quota "q", which selects no others."""

    def __init__(self, *tenants, by="labels"):
        self.tenants, self._api, self.name = tenants, tenants[0].cluster.api, tenants[0].name
        for each in tenants:
            mark(each, self.name, by)
        marks = {"team": self.name}
        self._selector = {by: {"matchLabels": marks} if by == "labels" else marks}

    def quota(self, hard, **spec):
        return openshift(
            "ClusterResourceQuota", "q", spec={"selector": self._selector, "quota": {"hard": hard, **spec}}
        )

    def show(self, hard, *shares, total=None, in_force=None, key="pods", **spec):
        """Store the quota, with the status that a controller would have left."""

        def figures(used):
            return {"hard": in_force or hard, "used": {key: str(used)}}

        body = self.quota(hard, **spec)
        projects = [
            {"namespace": each.name, "status": figures(used)} for each, used in zip(self.tenants, shares, strict=False)
        ]
        if shares:
            body["status"] = {"namespaces": projects, "total": figures(sum(shares) if total is None else total)}
        self._api.request("DELETE", f"{CLUSTER_QUOTAS}/q")
        return create(self.tenants[0], body)


def told(report):
    assert (report.gaps, report.lost) == ([], "")
    return [(each.namespace, each.check, each.message) for each in report.findings]


@pytest.fixture
def audit(audit):
    return lambda *tenants, **options: audit(*tenants, pause=0, **options)  # no controller here needs time


@pytest.mark.parametrize("by", ["labels", "annotations"])
def test_shares_and_the_total_are_judged_apart(tenant, audit, by):
    shop, blog, other = tenant(pod("a"), pod("b")), tenant(pod("a")), tenant(pod("a"))
    team, hard = Team(shop, blog, by=by), {"pods": "9"}
    team.show(hard, 2, 1)
    report = audit(shop, blog, other)
    assert (told(report), report.without_policy) == ([], [other.name])
    team.show(hard, 2, 4)
    assert told(audit(shop, blog)) == [(blog.name, "usage-wrong", "It shows pods=4, and a recount gives 1.")]
    team.show(hard, 2, 1, total=5)
    report = audit(shop, blog)
    words = "It shows pods={} in all, and its projects' shares add up to {}."
    assert told(report) == [("", "usage-wrong", words.format(5, 3))]
    assert "create it again" in report.findings[0].advice
    team.show(hard, 2, 1)
    mark(blog, None, by)
    stray = f" It still counts {blog.name}, which it does not select."
    assert told(audit(shop, blog)) == [("", "usage-wrong", words.format(3, 2) + stray)]


def test_a_project_that_is_selected_while_it_is_read_raises_no_alarm(tenant, audit):
    shop, blog = tenant(), tenant(pod("a"))
    team = Team(shop, blog)
    team.show({"pods": "9"}, 0, 1)
    mark(blog, None)
    assert told(audit(shop, advance=lambda doing, *_: "time" in doing and mark(blog, team.name))) == []


def test_a_frozen_controller_and_a_dead_key_are_told_once_for_all_projects(tenant, audit):
    shop, blog = tenant(), tenant()
    team = Team(shop, blog)
    team.show({"pods": "9"})
    assert told(audit(shop, blog)) == [("", "not-counted", "It has no status.")]
    team.show({"pods": "9"}, 0, 0, in_force={"pods": "5"})
    assert told(audit(shop, blog)) == [("", "not-counted", "Its status lags its spec: pods is 9, but 5 is in force.")]
    team.show({"pods": "9"}, 0)
    assert told(audit(shop, blog)) == [(blog.name, "not-counted", "It has no status for this project.")]
    create(shop, openshift("ImageStream", "app"))
    team.show({"openshift.io/imagestreams": "9"}, 1, 0, key="openshift.io/imagestreams")
    assert told(audit(shop, blog)) == []
    team.show({"openshift.io/imagestreams": "9", "openshift.io/images": "9"}, 2, 0, key="openshift.io/imagestreams")
    assert found(audit(shop, blog)) == [
        "dead-key ClusterResourceQuota/q openshift.io/images",
        "usage-wrong ClusterResourceQuota/q openshift.io/imagestreams",
    ]


def test_room_is_shared_with_projects_that_are_not_audited(tenant, audit):
    shop, blog = tenant(workload("Deployment", "w")), tenant(pod("a"), pod("b"))
    team = Team(shop, blog)
    team.show({"pods": "4"}, 1, 2)
    assert told(audit(shop)) == []
    full = [(shop.name, "cannot-roll-out", "exceeded quota: q, requested: pods=1, used: pods=3, limited: pods=3")]
    for audited in ([shop], [shop, blog]):
        assert told(audit(*audited, policy=[team.quota({"pods": "3"})])) == full
    report = audit(shop, policy=[team.quota({"requests.cpu": "1"})])
    assert [each.reason for each in report.gaps] == [
        "ClusterResourceQuota/q would also count requests.cpu in projects that are not audited"
    ]


def test_a_quota_of_the_same_name_hides_nothing(tenant, audit):
    shop = tenant(workload("Deployment", "w"), quota({"requests.cpu": "1"}))
    team = Team(shop)
    assert told(audit(shop, policy=[team.quota({"requests.cpu": "1"})])) == []
    team.show({"requests.cpu": "1"}, 0, total=0, key="requests.cpu", scopes=["Terminating"])
    assert told(audit(shop, policy=[quota({"limits.cpu": "1"})])) == [
        (shop.name, "cannot-restart", "failed quota: q: must specify limits.cpu for: app")
    ]


@pytest.mark.parametrize(
    ("selector", "words"),
    [({"matchLabels": {"a": "b"}}, "must have labels or annotations"), ({"annotations": {"a": "b"}}, "selects none")],
)
def test_a_proposed_cluster_quota_is_never_dropped_or_widened(tenant, audit, selector, words):
    proposed = openshift("ClusterResourceQuota", "q", spec={"selector": selector, "quota": {"hard": {"pods": "1"}}})
    with pytest.raises(BadInput, match=words):
        audit(tenant(), policy=[proposed])


def test_a_user_of_one_project_reads_the_applied_quota(tenant, audit, tmp_path):
    shop, blog = tenant(workload("Deployment", "w")), tenant(pod("a"), pod("b"))
    team, project = Team(shop, blog), openshift("Project", shop.name)
    create(shop, {**project, "metadata": {"name": shop.name, "labels": {"team": team.name}}})

    def as_project_user(method, path, body):
        if "/appliedclusterresourcequotas" in path:  # its items name no namespace, which no CRD can do
            return 200, {"items": shop.cluster.api.items(CLUSTER_QUOTAS)}
        return (
            status(403, "Forbidden", "no") if path.partition("?")[0] in ("/api/v1/namespaces", CLUSTER_QUOTAS) else None
        )

    with spoiling_proxy(Path(shop.cluster.handle.kubeconfig), tmp_path / "user", as_project_user):
        team.show({"pods": "4"}, 1, 2)
        report = audit(kubeconfig=tmp_path / "user")
        assert (told(report), report.namespaces) == ([], [shop.name])
        team.show({"pods": "3"}, 1, 2)
        assert found(audit(kubeconfig=tmp_path / "user")) == ["cannot-roll-out Deployment/w"]
        with pytest.raises(BadInput, match="must list namespaces"):  # it would miss what the other project uses
            audit(kubeconfig=tmp_path / "user", policy=[team.quota({"pods": "9"})])


def deployed(tenant, strategy, replicas):
    """A project with the DeploymentConfig "w", after its first rollout."""
    template = {"metadata": {"labels": {"app": "w"}}, "spec": {"containers": [container()]}}
    spec = {"replicas": replicas, "selector": {"app": "w"}, "template": template}
    controller = item("ReplicationController", "w-1", spec=spec)
    controller["metadata"]["annotations"] = {"openshift.io/deployment-config.name": "w"}
    shop = tenant(controller)
    create(shop, openshift("DeploymentConfig", "w", spec={**spec, "strategy": strategy}))
    return shop


def rolling(surge, unavailable):
    return {"type": "Rolling", "rollingParams": {"maxSurge": surge, "maxUnavailable": unavailable}}


@pytest.mark.parametrize(
    ("strategy", "key", "enough"),
    [
        (RECREATE, "pods", 5),
        (rolling(0, 1), "pods", 5),
        (rolling("50%", "25%"), "pods", 7),  # unlike a deployment, it waits for its whole surge before an old pod goes
        (RECREATE, "replicationcontrollers", 2),
    ],
)
def test_a_deployment_config_needs_room_for_its_deployer_and_its_surge(tenant, audit, strategy, key, enough):
    shop, full = deployed(tenant, strategy, 4), enough - 1
    assert told(audit(shop, policy=[quota({key: enough})])) == []
    report = audit(shop, policy=[quota({key: full})])
    words = f"exceeded quota: q, requested: {key}=1, used: {key}={full}, limited: {key}={full}"
    assert told(report) == [(shop.name, "cannot-roll-out", words)]
    assert report.findings[0].advice.startswith(f"Raise {key} of ResourceQuota/q to {enough};")


def test_a_deployer_that_is_refused_is_named_as_the_cause(tenant, audit):
    bare, sized = (deployed(tenant, {**RECREATE, "resources": each}, 1) for each in ({}, {"requests": {"cpu": "50m"}}))
    for policy, refused, words in [
        (quota({"requests.cpu": "1"}), bare, "failed quota: q: must specify requests.cpu for: deployment"),
        (limits(min={"cpu": "100m"}), sized, "minimum cpu usage per Container is 100m, but request is 50m"),
    ]:
        report = audit(bare, sized, policy=[policy])
        assert told(report) == [(refused.name, "cannot-roll-out", words)]
        assert "spec.strategy.resources" in report.findings[0].advice
