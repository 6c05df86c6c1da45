"""Faults that are planted in real namespaces, each beside its nearest sound twin."""

import pytest
from audit.tenants import autoscaler, found, pod
from fit.apps import container, item, limits, quota, workload

from quotaspec.model import labels
from quotaspec.model.errors import BadInput

CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}, "storageClassName": "gold"}
GADGET = {"apiVersion": "quotaspec.example.com/v1", "kind": "Gadget", "metadata": {"name": "g"}}
DIPS = {"rollingUpdate": {"maxUnavailable": 1}}


def limited(cpu):
    return {"containers": [{**container(), "resources": {"limits": {"cpu": cpu}}}]}


def in_namespace(tenant, body):
    return {**body, "metadata": {**body["metadata"], "namespace": tenant.name}}


def test_drift_is_found_in_each_sort_of_key_and_in_both_directions(tenant, audit):
    right = {"pods": "2", "requests.cpu": "200m", "secrets": "1", "services.nodeports": "2", "requests.storage": "1Gi"}
    right |= {
        "gold.storageclass.storage.k8s.io/persistentvolumeclaims": "1",
        "count/gadgets.quotaspec.example.com": "1",
    }
    ports = [{"name": "a", "port": 1}, {"name": "b", "port": 2}]
    shop = tenant(
        *(pod("a"), pod("b"), item("Secret", "s"), GADGET, item("PersistentVolumeClaim", "c", spec=CLAIM)),
        item("Service", "web", spec={"type": "NodePort", "ports": ports}),
        quota(dict.fromkeys(right, "1Ti")),
    )
    assert found(audit(shop)) == []
    for wrong in ("0", "7Gi"):
        shop.falsify(used=dict.fromkeys(right, wrong))
        report = audit(shop)
        assert found(report) == [f"usage-wrong ResourceQuota/q {key}" for key in sorted(right)]
        assert [each.message for each in report.findings] == [
            f"It shows {key}={wrong}, and a recount gives {right[key]}." for key in sorted(right)
        ]


def test_usage_that_is_mended_between_the_looks_is_no_finding(tenant, audit):
    shop = tenant(pod("a"), quota({"pods": "5"}))
    shop.falsify(used={"pods": "2"})

    def mend(doing, *_):
        if doing == "Giving the quota controller time":
            shop.falsify(used={"pods": "1"})

    assert found(audit(shop, advance=mend)) == []


def test_a_quota_that_never_holds_still_is_not_checked_and_so_not_clean(tenant, audit):
    shop, counts = tenant(quota({"pods": "50"})), iter(range(1, 50))
    shop.falsify(used={"pods": "49"})
    report = audit(
        shop, pause=0.1, advance=lambda doing, *_: "time" in doing and shop.falsify(used={"pods": next(counts)})
    )
    assert (report.findings, ["changed between every two looks" in each.reason for each in report.gaps]) == ([], [True])


def test_keys_that_count_nothing_are_named_with_what_was_meant(tenant, audit):
    meant = {"count/secret": "count/secrets", "count/deployments": "count/deployments.apps"}
    meant |= {"nvidia.com/gpu": "requests.nvidia.com/gpu", "limits.nvidia.com/gpu": "requests.nvidia.com/gpu"}
    alive = ["requests.nvidia.com/gpu", "count/secrets", "hugepages-2Mi", "resourcequotas", "count/jobs.batch"]
    scoped = {**quota({"count/configmaps": "1", "count/pods": "1"}, scopes=["BestEffort"]), "metadata": {"name": "s"}}
    report = audit(tenant(quota(dict.fromkeys([*meant, *alive, "count/events"], "5")), scoped))
    assert found(report) == [
        *(f"dead-key ResourceQuota/q {key}" for key in sorted([*meant, "count/events"])),
        "dead-key ResourceQuota/s count/configmaps",
    ]
    assert [key for key in meant for each in report.findings if each.key == key and meant[key] not in each.advice] == []


def test_a_tighter_limit_range_lists_every_casualty_with_the_servers_reason(tenant, audit):
    big = limited("400m")
    kinds = {"Deployment": "web", "StatefulSet": "db", "CronJob": "report"}
    shop = tenant(
        limits(max={"cpu": "1"}),
        *(workload(kind, name, pod=big) for kind, name in kinds.items()),
        workload("Deployment", "small", pod=limited("300m")),
        workload("Deployment", "defaulted", cpu=None),  # today's default of 1 goes with today's range
        workload("Deployment", "stopped", pod=big, replicas=0),
        workload("Job", "done", pod=big),
        workload("Deployment", "above-the-default", cpu="350m"),
        item("Pod", "bare", spec=big),
    )
    assert found(audit(shop)) == []
    report = audit(shop, policy=[limits(max={"cpu": "300m"})])
    casualties = ["CronJob/report", "Deployment/above-the-default", "Deployment/web", "StatefulSet/db"]
    assert found(report) == [f"cannot-restart {each}" for each in casualties]
    assert report.findings[-1].message == "maximum cpu usage per Container is 300m, but limit is 400m"
    assert "container app" in report.findings[-1].advice
    assert shop.request("GET", "limitrange", "lr")["spec"]["limits"][0]["max"] == {"cpu": "1"}


def test_pods_that_are_older_than_their_quota_could_not_come_back(tenant, audit):
    owner = {"apiVersion": GADGET["apiVersion"], "kind": "Gadget", "name": "g", "controller": True}
    shop = tenant(workload("Deployment", "old", cpu=None), workload("Deployment", "sized"), GADGET)
    operated = pod("operated", cpu=None)
    operated["metadata"]["ownerReferences"] = [{**owner, "uid": shop.request("GET", "gadget", "g")["metadata"]["uid"]}]
    report = audit(shop.add(operated, quota({"requests.cpu": "1"})))
    assert found(report) == ["cannot-restart Deployment/old", "cannot-restart Gadget/g"]
    assert "must specify requests.cpu" in report.findings[0].message
    assert found(audit(shop, policy=[limits(defaultRequest={"cpu": "10m"})])) == []  # only what it adds


@pytest.mark.parametrize(
    ("app", "hard", "finding", "words"),
    [
        ([workload("Deployment", "w", replicas=2)], {"pods": 3}, "cannot-roll-out Deployment/w", "used: pods=3, limited: pods=3"),
        ([workload("StatefulSet", "w", replicas=2)], {"requests.cpu": "200m"}, "cannot-restart StatefulSet/w", "used: requests.cpu=200m, limited: requests.cpu=200m"),
        ([workload("CronJob", "w")], {"pods": 1}, "cannot-restart CronJob/w", "requested: pods=1, used: pods=1"),
        ([workload("CronJob", "w"), workload("Job", "done")], {"count/jobs.batch": 1}, "cannot-restart CronJob/w", "count/jobs.batch=1"),
        ([workload("Deployment", "w")], {"count/replicasets.apps": 1}, "cannot-roll-out Deployment/w", "count/replicasets.apps=1"),
        ([workload("Deployment", "w"), autoscaler("Deployment", "w", 5)], {"pods": 5}, "cannot-scale Deployment/w", "used: pods=5"),
        (
            [workload("StatefulSet", "w", volumeClaimTemplates=[{"metadata": {"name": "d"}, "spec": CLAIM}]), autoscaler("StatefulSet", "w", 3)],
            {"gold.storageclass.storage.k8s.io/requests.storage": "2Gi"},
            "cannot-scale StatefulSet/w",
            "used: gold.storageclass.storage.k8s.io/requests.storage=2Gi",
        ),
        (
            [workload("Deployment", "w", pod={"volumes": [{"name": "v", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}}]})],
            {"persistentvolumeclaims": 1},
            "cannot-roll-out Deployment/w",
            "used: persistentvolumeclaims=1",
        ),
    ],
)  # fmt: skip
def test_a_lack_of_room_is_found_and_the_advised_quota_ends_it(tenant, audit, app, hard, finding, words):
    shop = tenant(pod("neighbour"), *app, quota(hard))
    report = audit(shop)
    assert (found(report), words in report.findings[0].message) == ([finding], True)
    [key], enough = hard, report.findings[0].advice.partition(" to ")[2].partition(";")[0]
    shop.project.patch("quota", "q", {"spec": {"hard": {key: enough}}})
    assert found(audit(shop)) == []


def test_a_full_quota_is_no_fault_for_what_needs_no_more_room(tenant, audit):
    recreated = workload("Deployment", "recreated", replicas=2, strategy={"type": "Recreate"})
    app = [workload("Deployment", "dips", replicas=2, strategy=DIPS), workload("Deployment", "many", replicas=4)]
    assert found(audit(tenant(*app, recreated, workload("StatefulSet", "db", replicas=2), quota({"pods": "10"})))) == []


def test_the_verdict_on_a_rollout_is_what_the_live_cluster_then_does(tenant, audit):
    """New defaults make each new pod larger, so the rollout starts and cannot end."""
    shop = tenant(limits(defaultRequest={"cpu": "100m"}), workload("Deployment", "w", cpu=None, replicas=4))
    shop.add(quota({"requests.cpu": "700m"}))
    assert found(audit(shop)) == []
    report = audit(shop, policy=[limits(defaultRequest={"cpu": "200m"})])
    assert found(report) == ["cannot-roll-out Deployment/w"]
    shop.project.patch("limitrange", "lr", {"spec": limits(defaultRequest={"cpu": "200m"})["spec"]})
    shop.project.patch("deployment", "w", {"spec": {"template": {"metadata": {"annotations": {"a": "b"}}}}})
    shop.add(workload("Deployment", "idle", replicas=0))  # which plays everything out
    assert [each.refusal().partition(", used")[0] for each in shop.project.shortfalls()] == [
        report.findings[0].message.partition(", used")[0]
    ]


def test_a_workload_that_is_short_now_is_found(tenant, audit):
    shop = tenant(quota({"pods": "2"}), workload("Deployment", "w", replicas=4))
    assert found(audit(shop)) == ["cannot-roll-out Deployment/w", "cannot-scale Deployment/w"]


def test_what_a_webhook_fills_in_is_no_missing_figure(tenant, audit):
    shop = tenant()
    shop.project.patch("namespace", shop.name, {"metadata": {"labels": {labels.OVERRIDE_OPT_IN: "true"}}})
    sized = {"containers": [{**container(), "resources": {"limits": {"memory": "512Mi"}}}]}
    assert found(audit(shop.add(workload("Deployment", "w", pod=sized), quota({"limits.cpu": "2"})))) == []
    assert found(audit(shop, policy=[quota({"limits.cpu": "1500m"})])) == ["cannot-roll-out Deployment/w"]


def test_a_scope_decides_whose_room_is_meant(tenant, audit):
    shop = tenant()
    high = {**item("PriorityClass", f"{shop.name}-high", value=5), "apiVersion": "scheduling.k8s.io/v1"}
    term = {"scopeName": "PriorityClass", "operator": "In", "values": [high["metadata"]["name"]]}
    shop.add(
        high,
        workload("Deployment", "low"),
        workload("Deployment", "high", pod={"priorityClassName": term["values"][0]}),
    )
    shop.add(quota({"pods": "1"}, scopeSelector={"matchExpressions": [term]}))
    assert found(audit(shop)) == ["cannot-roll-out Deployment/high"]


def test_a_policy_goes_to_the_namespace_that_it_names_and_is_never_dropped(tenant, audit):
    shop, blog = (tenant(workload("Deployment", "w")) for _ in range(2))
    report = audit(shop, blog, policy=[in_namespace(shop, quota({"pods": "1", "count/secret": "1"}))])
    assert found(report) == ["cannot-roll-out Deployment/w", "dead-key ResourceQuota/q count/secret"]
    assert {each.namespace for each in report.findings} == {shop.name}
    with pytest.raises(BadInput, match=r"policy\.yaml:1: it is for the namespace"):
        audit(blog, policy=[in_namespace(shop, quota({"pods": "1"}))])
