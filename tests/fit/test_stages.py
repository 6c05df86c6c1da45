"""What the stages need, and their verdicts, on a real control plane."""

import pytest
from fit.apps import container, item, limits, quota, workload

from quotaspec.model.errors import BadInput
from quotaspec.model.quantity import quantity

CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
NO_GAP = {"rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}}
WEB = workload("Deployment", "web", "200m", replicas=4)


def verdicts(findings):
    return [stage.verdict for stage in findings.stages]


def needs(findings, key):
    return [stage.needs[key] for stage in findings.stages]


def test_every_kind_of_workload_is_played(play):
    sidecar = {"initContainers": [container("setup", "700m"), container("proxy", "50m", restartPolicy="Always")]}
    autoscaler = {
        "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"},
        "minReplicas": 2,
        "maxReplicas": 5,
    }
    findings = play(
        [
            workload("Deployment", "web", pod={"serviceAccountName": "later"}, minReadySeconds=3600),
            workload(
                "StatefulSet",
                "db",
                "10m",
                replicas=3,
                volumeClaimTemplates=[{"metadata": {"name": "data"}, "spec": CLAIM}],
            ),
            workload("DaemonSet", "agent", "1m", pod={"nodeSelector": {"kubernetes.io/os": "linux"}}),
            workload("Job", "seed", "1", parallelism=2, completions=500),
            workload("CronJob", "report", "2"),
            item("Pod", "tool", spec={"containers": [container()], "priorityClassName": "absent", **sidecar}),
            item("Service", "web", spec={"type": "NodePort", "ports": [{"port": 80, "nodePort": 30080}]}),
            {**item("HorizontalPodAutoscaler", "web", spec=autoscaler), "apiVersion": "autoscaling/v1"},
            item("ServiceAccount", "later"),
        ],
        nodes=2,
    )
    assert (verdicts(findings), findings.not_played) == (["fits"] * 3, {})
    assert needs(findings, "pods") == ["11", "9", "11"]
    assert needs(findings, "requests.cpu") == ["4932m", "1032m", "1232m"]
    assert [findings.stages[0].needs[key] for key in ("requests.storage", "services.nodeports")] == ["3Gi", "1"]
    assert [(each.object, each.requests["requests.cpu"]) for each in findings.stages[0].costs[:3]] == [
        ("CronJob/report", "2"),
        ("Job/seed", "2"),
        ("Pod/tool", "700m"),
    ]


@pytest.mark.parametrize(
    ("app", "cpu", "expected"),
    [
        (WEB, "1", ["fits", "fits"]),
        (WEB, "999m", ["fits", "slowed"]),
        (WEB, "799m", ["stuck", None]),
        (workload("Deployment", "web", "200m", replicas=4, strategy=NO_GAP), "999m", ["fits", "stuck"]),
    ],
)
def test_the_verdict_follows_the_room_and_the_needs_do_not(play, app, cpu, expected):
    findings = play([app], [quota({"requests.cpu": cpu})])
    assert (verdicts(findings), needs(findings, "requests.cpu")) == (expected, ["800m", "1"])


def test_the_suggested_quota_is_the_smallest_that_fits(play):
    app = [
        workload("Deployment", "web", replicas=2),
        item("PersistentVolumeClaim", "data", spec=CLAIM),
        item("ConfigMap", "settings"),
    ]
    hard = play(app).suggestion()
    assert hard == {
        "pods": "3",
        "requests.cpu": "300m",
        "persistentvolumeclaims": "1",
        "requests.storage": "1Gi",
        "configmaps": "2",
    }
    assert verdicts(play(app, [quota(hard)])) == ["fits", "fits"]
    for key, amount in hard.items():
        less = f"{quantity(amount) * 1000 - 1}m" if key == "requests.cpu" else str(quantity(amount) - 1)
        assert "stuck" in verdicts(play(app, [quota(hard | {key: less})])), key


def test_only_what_could_never_fit_is_blamed(play):
    app = [
        workload("Deployment", name, cpu)
        for name, cpu in {"a": "600m", "b": "600m", "giant": "2", "vague": None}.items()
    ]
    [install, _] = play(app, [quota({"requests.cpu": "1"})]).stages
    assert [each.object for each in install.refusals if each.at_fault] == ["Deployment/giant", "Deployment/vague"]
    assert len(install.refusals) == 3


def test_a_limit_ranges_refusal_names_the_container_and_is_left_out_of_the_needs(play):
    two = {"containers": [container("small"), {**container("big"), "resources": {"limits": {"cpu": "400m"}}}]}
    app = [
        workload("StatefulSet", "db", pod=two),
        workload("Deployment", "above-default", "350m"),
        workload("Deployment", "ok"),
    ]
    findings = play(app, [limits(max={"cpu": "300m"})])
    above, db = findings.stages[0].refusals
    assert (db.containers, db.message) == (("big",), "maximum cpu usage per Container is 300m, but limit is 400m")
    assert (above.containers, "must be less than or equal to cpu limit" in above.message) == (("app",), True)
    assert (verdicts(findings), needs(findings, "pods")) == (["stuck", None], ["1", "2"])
    assert findings.stages[0].uncounted == ["Deployment/above-default", "StatefulSet/db"]


def test_quotas_on_classes_and_scopes_count_only_their_own(play):
    gold = "gold.storageclass.storage.k8s.io/requests.storage"
    scope = {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}
    policy = [
        quota({gold: "1Gi", "count/widgets.example.com": "1"}),
        {**quota({"pods": "1"}, scopeSelector=scope), "metadata": {"name": "high"}},
    ]
    app = [
        workload("Deployment", "vip", pod={"priorityClassName": "high"}),
        workload("Deployment", "plain", replicas=3),
        item("PersistentVolumeClaim", "fast", spec={**CLAIM, "storageClassName": "gold"}),
        item("PersistentVolumeClaim", "slow", spec=CLAIM),
    ]
    findings = play(app, policy)
    assert verdicts(findings) == ["fits", "stuck"]
    assert {each.key: each.needs for each in findings.stages[1].allowances} == {
        "pods": "2",
        gold: "1Gi",
        "count/widgets.example.com": None,
    }
    assert list(findings.not_played) == ["ResourceQuota/q count/widgets.example.com"]


def test_a_policy_that_limits_the_number_of_quotas_is_still_measured(play):
    findings = play([WEB], [quota({"resourcequotas": "1", "pods": "5"})])
    assert (verdicts(findings), needs(findings, "pods")) == (["fits", "fits"], ["4", "5"])


def test_an_upgrade_needs_room_for_old_and_new_pods_together(play):
    old = [
        workload("Deployment", "web", "1", replicas=2, strategy=NO_GAP),
        workload("Deployment", "same"),
        item("Secret", "s"),
    ]
    new = [
        workload("Deployment", "web", "300m", replicas=2, strategy=NO_GAP),
        *old[1:],
        workload("Job", "migrate", "500m"),
    ]
    findings = play(new, [quota({"requests.cpu": "2300m"})], old=old)
    assert (verdicts(findings), needs(findings, "requests.cpu")) == (["fits", "stuck"], ["2100m", "2400m"])


def test_what_cannot_be_played_is_named_and_is_no_refusal(play):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    definition = {
        "group": "example.com",
        "scope": "Namespaced",
        "names": {"plural": "caches", "kind": "Cache"},
        "versions": [version],
    }
    app = [
        {**item("Cache", "main"), "apiVersion": "example.com/v1"},
        {
            **item("CustomResourceDefinition", "caches.example.com", spec=definition),
            "apiVersion": "apiextensions.k8s.io/v1",
        },
        {**item("Prometheus", "main"), "apiVersion": "monitoring.coreos.com/v1"},
        {**item("ClusterRole", "reader"), "apiVersion": "rbac.authorization.k8s.io/v1"},
        {**item("ConfigMap", "theirs"), "metadata": {"name": "theirs", "namespace": "kube-system"}},
        workload("StatefulSet", "manual", updateStrategy={"type": "OnDelete"}),
    ]
    findings = play(app, [quota({"pods": "1"})])
    assert verdicts(findings) == ["fits", "fits"]
    assert set(findings.not_played) == {"Cache/main", "Prometheus/main", "ConfigMap/theirs", "StatefulSet/manual"}


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (workload("Deployment", "Bad_Name"), "Deployment/Bad_Name is invalid"),
        (workload("Deployment", "web", pod={"resorces": {}}), "resorces"),
        (workload("Deployment", "web", "1 core"), "quantities must match"),
        (item("Pod", "p", spec={"containers": []}), "spec.containers: Required"),
        (
            {**workload("Deployment", "web"), "apiVersion": "extensions/v1beta1"},
            "serves no Deployment in extensions/v1beta1",
        ),
        (item("Deployment", "web", spec="text"), "cannot unmarshal"),
    ],
)
def test_bad_input_is_never_stuck(play, bad, words):
    with pytest.raises(BadInput, match=rf"app\.yaml:3: .*{words}"):
        play([item("Secret", "s"), bad], [quota({"requests.cpu": "1"}), limits(defaultRequest={"cpu": "1m"})])


@pytest.mark.parametrize(("pods", "verdict"), [("7", "stuck"), ("8", "slowed")])
def test_a_rollout_that_needs_another_to_lend_it_room_is_stuck_whoever_wins_the_race(play, pods, verdict):
    app = [workload("Deployment", name, replicas=1) for name in ("web", "api")]
    app.append(workload("Deployment", "lender", replicas=5, strategy={"rollingUpdate": {"maxUnavailable": 5}}))
    assert [verdicts(play(app, [quota({"pods": pods})])) for _ in range(3)] == [["fits", verdict]] * 3


def test_a_pod_whose_claim_is_refused_never_turns_ready(play):
    scratch = {"volumes": [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": CLAIM}}}]}
    findings = play([workload("Deployment", "web", pod=scratch)], [quota({"persistentvolumeclaims": "1"})])
    assert (verdicts(findings), needs(findings, "persistentvolumeclaims")) == (["fits", "stuck"], ["1", "2"])
