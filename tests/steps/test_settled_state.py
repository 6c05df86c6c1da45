"""After each story, what a correct cluster ends up with passes, and what it only passes by does not."""

import json
from typing import NamedTuple

import pytest


class Story(NamedTuple):
    steps: str
    truth: str
    lie: str
    tags: str = ""
    seconds: int = 10  # for the truth


def under(step, *documents):
    return f'{step}\n"""\n' + "\n---\n".join(map(json.dumps, documents)) + '\n"""\n'


def has(subject, **fields):
    return under(f"{subject} has:", fields)


def used(amounts):
    return f'quota "q" has used {amounts}'


def quota(amounts):
    return f'Given a quota "q" of {amounts}\n'


def made(kind, pods):
    return f'Given a {kind} "w" of {pods} pods with no resources\n'


def pod_spec(**more):
    return {"containers": [{"name": "app", "image": "example.invalid/none"}], **more}


def workload(kind, **spec):
    template = {"metadata": {"labels": {"app": "w"}}, "spec": pod_spec()}
    if kind == "Job":
        template["spec"]["restartPolicy"] = "Never"
    else:
        spec = {"selector": {"matchLabels": {"app": "w"}}, **spec}
    version = "batch/v1" if kind == "Job" else "apps/v1"
    item = {"apiVersion": version, "kind": kind, "metadata": {"name": "w"}, "spec": {"template": template, **spec}}
    return under("Given these objects:", item)


def core(kind, name, metadata=None, **fields):
    item = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name, **(metadata or {})}, **fields}
    return under("Given these objects:", item)


def named(*aliases):
    return "".join(f'When the next pod of "w" is called "{alias}"\n' for alias in aliases)


def reported(phase, *pods):
    return "".join(f'When the node reports pod "{pod}" as {phase}\n' for pod in pods)


def pods(*names):
    return "".join(f'Given a pod "{name}" with no resources\n' for name in names)


def deleted(kind, *names):
    return "".join(f'When I delete {kind} "{name}"\n' for name in names)


def event(text, subject='replica set "w"'):
    return f'{subject} has a Warning event "FailedCreate" containing "{text}"'


def stateful(**spec):
    return workload("StatefulSet", serviceName="w", **spec)


CLAIM = {"accessModes": ["ReadWriteOnce"], "storageClassName": "none", "resources": {"requests": {"storage": "1Gi"}}}
WITH_CLAIMS = {
    "podManagementPolicy": "Parallel",
    "volumeClaimTemplates": [{"metadata": {"name": "data"}, "spec": CLAIM}],
}
NEW_IMAGE = 'When I give deployment "w" a new image\n'
RUNNING_PAIR = named("a", "b") + reported("Running", "a", "b")
NO_SURGE = {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
BY_EXPRESSION = {"matchExpressions": [{"key": "app", "operator": "In", "values": ["w"]}]}
ACCEPTED, REFUSED = "the request is accepted", "the request is refused"
ONE_MORE = 'When I create a pod "more" with no resources\n'
MOUNTING = pod_spec(nodeName="${namespace}-lost", volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "c"}}])
NO_OWNER = {"ownerReferences": [{"apiVersion": "v1", "kind": "ConfigMap", "name": "gone", "uid": "1234"}]}
SMALL_PODS = 'Given a limit range "lr" with:\n|type|resource|max|\n|Pod|cpu|1|\n'
OURS = {"matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "In", "values": ["${namespace}"]}]}
ON_PODS = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]
ADMISSION = {"apiVersion": "admissionregistration.k8s.io/v1", "metadata": {"name": "${namespace}-rule"}}
POLICY = under(
    "Given these objects:",
    {
        **ADMISSION,
        "kind": "ValidatingAdmissionPolicy",
        "spec": {
            "matchConstraints": {"namespaceSelector": OURS, "resourceRules": ON_PODS},
            "validations": [{"expression": "false"}],
        },
    },
    {
        **ADMISSION,
        "kind": "ValidatingAdmissionPolicyBinding",
        "spec": {"policyName": "${namespace}-rule", "validationActions": ["Deny"]},
    },
)

STORIES = {
    "several deletions": Story(
        quota("pods=5") + pods(*"abcd") + deleted("pod", *"abc"), used("pods=1"), used("pods=2")
    ),
    "a deletion makes room": Story(quota("pods=1") + pods("a") + deleted("pod", "a") + ONE_MORE, ACCEPTED, REFUSED),
    "the room is taken again": Story(
        quota("pods=1") + pods("a") + deleted("pod", "a") + pods("b") + ONE_MORE, REFUSED, ACCEPTED
    ),
    "a counted object goes": Story(
        quota("count/gadgets.quotaspec.example.com=2") + 'Given a gadget "g"\n' + deleted("gadget", "g"),
        used("count/gadgets.quotaspec.example.com=0"),
        used("count/gadgets.quotaspec.example.com=1"),
    ),
    "scaling down": Story(
        quota("pods=9") + made("deployment", 5) + 'When I scale deployment "w" to 1 pod\n',
        used("pods=1"),
        used("pods=5"),
    ),
    "a quota after a workload": Story(made("deployment", 20) + quota("pods=1"), used("pods=20"), used("pods=1")),
    "a limit range after a workload": Story(
        made("deployment", 20) + SMALL_PODS,
        "the project holds 20 pods",
        has('deployment "w"', status={"conditions": [{"type": "ReplicaFailure"}]}),
    ),
    "a raised quota that is still too small": Story(
        quota("pods=1") + made("replica set", 5) + 'When I set quota "q" to pods=3\n', used("pods=3"), used("pods=1")
    ),
    "a pod is labelled out": Story(
        made("replica set", 1) + named("a") + 'When I label pod "a" with "app=other"\n',
        "the project holds 2 pods",
        "the project holds 1 pod",
    ),
    "a pod is labelled out of an expression": Story(
        workload("ReplicaSet", selector=BY_EXPRESSION) + named("a") + 'When I label pod "a" with "app=other"\n',
        "the project holds 2 pods",
        "the project holds 1 pod",
    ),
    "a pod is labelled in": Story(
        quota("pods=5") + made("replica set", 1) + pods("a") + 'When I label pod "a" with "app=w"\n',
        used("pods=1"),
        used("pods=2"),
    ),
    # Where a pod replaces another, Kubernetes may leave it uncounted, so neither usage is a truth or a lie.
    "a deleted pod is replaced": Story(
        quota("pods=2") + made("replication controller", 2) + named("a") + deleted("pod", "a"),
        "the project holds 2 pods",
        "the project holds 1 pod",
    ),
    "a rolling update": Story(
        quota("pods=9") + made("deployment", 2) + RUNNING_PAIR + NEW_IMAGE, used("pods=3"), used("pods=2")
    ),
    "a rolling update goes on": Story(
        made("deployment", 2) + RUNNING_PAIR + NEW_IMAGE + named("c") + reported("Running", "c"),
        has('deployment "w"', status={"updatedReplicas": 2, "replicas": 3}),
        has('deployment "w"', status={"updatedReplicas": 1}),
    ),
    "a rollout with no surge in a full quota": Story(
        quota("pods=2") + workload("Deployment", replicas=2, strategy=NO_SURGE) + RUNNING_PAIR + NEW_IMAGE,
        has('deployment "w"', status={"updatedReplicas": 1, "replicas": 2}),
        "the project holds 1 pod",
    ),
    "recreating in a full quota": Story(
        quota("pods=2") + workload("Deployment", replicas=2, strategy={"type": "Recreate"}) + RUNNING_PAIR + NEW_IMAGE,
        has('deployment "w"', status={"updatedReplicas": 2, "readyReplicas": None}),
        has('deployment "w"', status={"readyReplicas": 2}),
    ),
    "a paused rollout": Story(
        made("deployment", 1) + under('When I patch deployment "w" with:', {"spec": {"paused": True}}) + NEW_IMAGE,
        "the project holds 1 replica set",
        has('deployment "w"', status={"updatedReplicas": 1}),
    ),
    "a deployment that may have no replica set": Story(
        quota("count/replicasets.apps=0") + made("deployment", 1),
        "the project holds 0 pods",
        has('deployment "w"', status={"conditions": None}),
    ),
    "an ordered stateful set": Story(
        quota("pods=9") + made("stateful set", 3) + named("a") + reported("Running", "a"),
        used("pods=2"),
        used("pods=1"),
    ),
    "a refused stateful set": Story(
        quota("pods=1")
        + stateful(podManagementPolicy="Parallel", replicas=2)
        + 'Then quota "q" has used pods=1\nWhen I scale stateful set "w" to 3 pods\n',
        used("pods=1"),
        has('stateful set "w"', status={"observedGeneration": 1}),
    ),
    "a stateful set rolls": Story(
        made("stateful set", 1) + named("a") + reported("Running", "a") + 'When I give stateful set "w" a new image\n',
        'pod "a" does not exist',
        has('pod "w-0"', status={"phase": "Running"}),
    ),
    "claim templates under a storage quota": Story(
        quota("requests.storage=2Gi") + stateful(replicas=3, **WITH_CLAIMS),
        used("requests.storage=2Gi"),
        "the project holds 1 pod",
    ),
    "claims go with their stateful set": Story(
        quota("requests.storage=5Gi")
        + stateful(replicas=2, persistentVolumeClaimRetentionPolicy={"whenDeleted": "Delete"}, **WITH_CLAIMS)
        + "Then the project holds 2 pods\n"
        + deleted("stateful set", "w"),
        used("requests.storage=0"),
        used("requests.storage=2Gi"),
        "@since:1.27",
    ),
    "a job goes on": Story(
        quota("pods=1, count/pods=5") + workload("Job", completions=2) + named("a") + reported("Succeeded", "a"),
        used("pods=1, count/pods=2"),
        used("count/pods=1"),
    ),
    "a job completes": Story(
        workload("Job") + named("a") + reported("Succeeded", "a"),
        has('job "w"', status={"conditions": [{"type": "Complete"}]}),
        has('job "w"', status={"active": 1}),
    ),
    "a job gives up": Story(
        quota("pods=1") + workload("Job", backoffLimit=0) + named("a") + reported("Failed", "a"),
        used("pods=0"),
        has('job "w"', status={"failed": None}),
    ),
    "a job tries again": Story(
        quota("pods=1") + workload("Job") + named("a") + reported("Failed", "a"),
        has('job "w"', status={"failed": 1}),
        used("pods=0"),
    ),
    "a job's pod is ready": Story(
        workload("Job") + named("a") + 'Then job "w" has:\n"""\nstatus: {active: 1}\n"""\n' + reported("Running", "a"),
        has('job "w"', status={"ready": 1}),
        has('job "w"', status={"ready": 0}),
        "@since:1.24",
    ),
    "a job is suspended from the start": Story(
        workload("Job", suspend=True),
        "the project holds 0 pods",
        has('job "w"', status={"conditions": None}),
        "@since:1.22",
    ),
    "a job is not kept": Story(
        workload("Job", ttlSecondsAfterFinished=0) + named("a") + reported("Succeeded", "a"),
        "the project holds 0 jobs",
        has('job "w"', status={"succeeded": 1}),
        "@since:1.21",
    ),
    "a daemon set": Story(
        quota("pods=5") + 'Given a daemon set "w" on a node of its own\n',
        used("pods=1"),
        used("pods=0"),
        "@needs:disruption",
    ),
    "a daemon set gets room": Story(
        quota("pods=0") + 'Given a daemon set "w" on a node of its own\nWhen I set quota "q" to pods=1\n',
        used("pods=1"),
        used("pods=0"),
        "@needs:disruption",
    ),
    "a job gets room": Story(
        quota("pods=1") + made("job", 3) + 'When I set quota "q" to pods=2\n', used("pods=2"), used("pods=1")
    ),
    "a stateful set gets room for its claims": Story(
        quota("requests.storage=1Gi")
        + stateful(replicas=3, **WITH_CLAIMS)
        + 'When I set quota "q" to requests.storage=2Gi\n',
        "the project holds 2 pods",
        used("requests.storage=1Gi"),
    ),
    "a stateful set is scaled down": Story(
        quota("pods=9")
        + stateful(podManagementPolicy="Parallel", replicas=3)
        + 'When I scale stateful set "w" to 1 pod\n',
        used("pods=1"),
        used("pods=3"),
    ),
    "a claim goes": Story(
        quota("requests.storage=5Gi") + 'Given a claim "c" of 1Gi\n' + deleted("claim", "c"),
        used("requests.storage=0"),
        used("requests.storage=1Gi"),
    ),
    "a claim is held by a finalizer": Story(
        quota("requests.storage=5Gi")
        + core("PersistentVolumeClaim", "c", {"finalizers": ["example.com/hold"]}, spec=CLAIM)
        + deleted("claim", "c"),
        used("requests.storage=1Gi"),
        has('claim "c"', metadata={"finalizers": ["kubernetes.io/pvc-protection"]}),
    ),
    "a claim is held by a pod": Story(
        quota("requests.storage=5Gi")
        + 'Given a claim "c" of 1Gi\nAnd a pod "first" with node "lost"\n'
        + core("Pod", "p", spec=MOUNTING)
        + deleted("claim", "c"),
        used("requests.storage=1Gi"),
        'claim "c" does not exist',
        "@needs:disruption",
    ),
    "an ephemeral volume goes with its pod": Story(
        quota("requests.storage=5Gi")
        + 'Given a pod "p" with an ephemeral volume "v"\nThen the project holds 1 claim\n'
        + deleted("pod", "p"),
        used("requests.storage=0"),
        used("requests.storage=1Gi"),
        "@since:1.21",
    ),
    "a service gives up its node port": Story(
        quota("services.nodeports=1") + 'Given a NodePort service "s"\nWhen I change service "s" to ClusterIP\n',
        used("services.nodeports=0"),
        used("services.nodeports=1"),
    ),
    "a cascade": Story(
        quota("pods=5, count/replicasets.apps=5") + made("deployment", 3) + deleted("deployment", "w"),
        used("pods=0, count/replicasets.apps=0"),
        used("pods=3"),
    ),
    "an object whose owner is gone": Story(
        quota("count/gadgets.quotaspec.example.com=5")
        + core("Gadget", "g", NO_OWNER, apiVersion="quotaspec.example.com/v1"),
        used("count/gadgets.quotaspec.example.com=0"),
        used("count/gadgets.quotaspec.example.com=1"),
    ),
    "a command scales": Story(
        quota("pods=9") + made("deployment", 4) + 'When I run "kubectl scale deployment w --replicas=1"\n',
        used("pods=1"),
        used("pods=4"),
    ),
    "a command deletes": Story(
        quota("pods=9") + made("deployment", 3) + 'When I run "kubectl delete deployment w --wait=false"\n',
        used("pods=0"),
        "the project holds 3 pods",
    ),
    "a command deletes in the foreground": Story(
        quota("pods=9")
        + made("deployment", 3)
        + 'When I run "kubectl delete deployment w --cascade=foreground --wait=false"\n',
        used("pods=0"),
        "the project holds 1 deployment",
    ),
    "a foreground deletion is held up": Story(
        quota("pods=9")
        + made("replica set", 2)
        + named("a")
        + under('When I patch pod "a" with:', {"metadata": {"finalizers": ["example.com/hold"]}})
        + 'When I run "kubectl delete replicaset w --cascade=foreground --wait=false"\n',
        "the project holds 1 pod",
        "the project holds 2 pods",
    ),
    "a team's step gets an object": Story(
        quota("pods=5") + pods("a") + deleted("pod", "a"), "the team gets 0 used", "the team gets 1 used"
    ),
    "a team's step finds objects": Story(made("deployment", 3), "the team finds 3 pods", "the team finds 0 pods"),
    "a team's step waits": Story(
        quota("pods=5") + pods("a") + deleted("pod", "a"), "the team awaits 0 used", "the team awaits 1 used"
    ),
    "an event with the old limit": Story(
        quota("pods=1") + made("replica set", 3) + 'When I set quota "q" to pods=2\n',
        event("limited: pods=2"),
        event("limited: pods=1"),
    ),
    "an event of a quota that is gone": Story(
        quota("pods=1") + made("replica set", 2) + deleted("quota", "q"),
        "the project holds 2 pods",
        event("exceeded quota: q"),
    ),
    "an admission policy": Story(POLICY + ONE_MORE, REFUSED, ACCEPTED, "@since:1.30 @needs:disruption"),
    "an admission policy is unbound": Story(
        POLICY + 'Given a secret "s"\n' + deleted("validatingadmissionpolicybinding", "rule") + ONE_MORE,
        ACCEPTED,
        REFUSED,
        "@since:1.30 @needs:disruption",
    ),
}
TEAM_STEPS = """
from quotaspec.steps.sentences import then

@then("the team gets {n} used")
def gets(project, n: int):
    assert project.get("quota", "q")["status"]["used"]["pods"] == str(n)

@then("the team finds {n} pods")
def finds(project, n: int):
    assert len(project.find("pods")) == n

@then("the team awaits {n} used")
def awaits(project, n: int):
    project.wait("quota", "q", lambda quota: None if quota["status"]["used"]["pods"] == str(n) else "not so")
"""


def scenarios():
    """A lie waits out its timeout, so that is short."""
    for name, story in STORIES.items():
        yield f"{story.tags} @timeout:3 lie: {name}", f"{story.steps}Then {story.lie}"
        yield f"{story.tags} @timeout:{story.seconds} truth: {name}", f"{story.steps}Then {story.truth}"


@pytest.fixture(scope="module")
def results(module_cli, kubeconfig):
    module_cli.write("conftest.py", TEAM_STEPS)
    return module_cli.run(dict(scenarios()), "--kubeconfig", kubeconfig, "--jobs", "8").results


@pytest.mark.parametrize("name", STORIES)
def test_the_truth_passes(results, name):
    result = results[f"truth: {name}"]
    assert result["verdict"] == "passed", result["message"]


@pytest.mark.parametrize("name", STORIES)
def test_the_lie_fails(results, name):
    result = results[f"lie: {name}"]
    assert (result["verdict"], result["step"]) == ("failed", f"Then {STORIES[name].lie.splitlines()[0]}"), result
