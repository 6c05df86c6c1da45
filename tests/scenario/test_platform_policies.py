"""A cluster's own policy excuses only what it touched, and then the scenario cannot tell."""

import concurrent.futures

import pytest
from support.cli import PASSING, Cli, until
from support.platform import CLAIM_MINIMUM, CONTAINER_DEFAULTS, POD_CAP, giving, users_cluster

from quotaspec.model.faults import FAULTS

SECOND_POD = """
    Given a quota "q" of pods=1
    And a pod "one" with no resources
    When I create a pod "two" with no resources
    Then the request is refused with "exceeded quota: q"
"""
DEADLINE = """
    Given a pod "p" with no resources
    And a quota "q" of requests.cpu=1
    When I set the deadline of pod "p" to 600 seconds
    Then the request is accepted
"""
LIMITS = 'Given a limit range "lr" with:\n|type|resource|min|max|\n|PersistentVolumeClaim|storage|6Gi|9Gi|\n'
SCENARIOS = {
    "a count of pods": (SECOND_POD, "passed"),
    "a wrong count of pods": (PASSING.replace("used pods=1", "used pods=0"), "failed"),
    "a wrong count of secrets": ('Given a quota "q" of secrets=1\nThen quota "q" has used secrets=1', "failed"),
    "a pod that states what the quota counts": (
        'Given a quota "q" of requests.cpu=1\nWhen I create a pod "p" with requests cpu=200m\n'
        'Then quota "q" has used requests.cpu=200m',
        "passed",
    ),
    "usage that falls": (
        'Given a quota "q" of persistentvolumeclaims=2\nAnd a claim "a" of 5Gi\nAnd a claim "b" of 5Gi\n'
        'When I delete claim "a"\nThen quota "q" has used persistentvolumeclaims=1',
        "passed",
    ),
    "a refusal by its own limit range": (
        LIMITS + 'When I create a claim "c" of 10Gi\nThen the request is refused with "maximum storage"',
        "passed",
    ),
    "the platform's policy as the subject": (
        'When I create a claim "c" of 1Gi\nThen the request is refused with "minimum storage"',
        "passed",
    ),
    "@broken-in:>=1.33 a bug that defaults hide": (DEADLINE, "inconclusive"),
    "a pass that defaults gave": (DEADLINE, "inconclusive"),
    "a request above the default limit": (PASSING.replace("no resources", "requests cpu=600m"), "inconclusive"),
    "a refusal by the platform's minimum": (
        'Given a quota "q" of requests.storage=1Mi\nWhen I create a claim "c" of 1Gi\nThen the request is refused',
        "inconclusive",
    ),
    "a workload that the platform's quota caps": (
        'Given a quota "q" of pods=60\nWhen I create a replica set "w" of 55 pods with no resources\n'
        "Then the project holds 55 pods",
        "inconclusive",
    ),
    "a count of quotas": (
        'Given a quota "q" of resourcequotas=5\nThen quota "q" has used resourcequotas=1',
        "inconclusive",
    ),
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with users_cluster(tmp_path_factory.mktemp("cluster")) as found:
        yield found


@pytest.fixture(scope="module")
def platform(module_cli, cluster):
    with giving(cluster[1], CONTAINER_DEFAULTS, CLAIM_MINIMUM, POD_CAP):
        scenarios = {name: steps for name, (steps, _) in SCENARIOS.items()}
        return module_cli.run(scenarios, "--kubeconfig", cluster[0], "--timeout", "4", "--jobs", "3")


@pytest.mark.parametrize("name", SCENARIOS)
def test_verdict_under_platform_defaults(platform, name):
    result = platform.results[name.removeprefix("@broken-in:>=1.33 ")]
    assert result["verdict"] == SCENARIOS[name][1], result["message"]


def test_the_policy_is_named_and_the_run_is_red(platform):
    assert (platform.status, platform.summary["problems"]) == (1, [])
    assert (
        'own LimitRange "platform" gives pods a default for requests.cpu'
        in platform.results["a pass that defaults gave"]["message"]
    )
    assert (
        'own ResourceQuota "platform" refused'
        in platform.results["a workload that the platform's quota caps"]["message"]
    )


def test_accepting_a_policy_excuses_only_what_that_one_touched(cli, cluster):
    scenarios = {
        "fine": SECOND_POD,
        "defaults": DEADLINE,
        "minimum": SCENARIOS["a refusal by the platform's minimum"][0],
    }
    with giving(cluster[1], CONTAINER_DEFAULTS, CLAIM_MINIMUM):
        one = cli.run(scenarios, "--kubeconfig", cluster[0], "--accept-policy", "platform")
        assert (one.status, [bool(each["accepted"]) for each in one.results.values()]) == (1, [False, True, False])
        both = cli.run(scenarios, "--kubeconfig", cluster[0], "--accept-policy=platform", "--accept-policy=claims")
    assert (both.status, both.summary["counts"]) == (0, {"inconclusive": 2, "passed": 1})


# For each fault, a scenario that the platform's defaults cannot touch.
SHOWS = {
    "pod-updates-refused": 'Given a pod "p" with no resources\nWhen I label pod "p" with "a=b"\nThen the request is accepted',
    "quota-admission-off": SECOND_POD,
    "quota-usage-never-falls": PASSING + '    When I delete pod "p"\n    Then quota "q" has used pods=0',
    "limit-ranger-off": SCENARIOS["a refusal by its own limit range"][0],
    "events-lost": 'Given a quota "q" of pods=0\nWhen I create a replica set "w" of 1 pod with no resources\n'
    'Then replica set "w" has a Warning event "FailedCreate" containing "exceeded quota: q"',
    "quota-always-full": 'Given a quota "q" of secrets=3\nThen quota "q" has used secrets=0',
    "quota-scopes-ignored": 'Given a quota "q" of pods=0 scoped to Terminating\n'
    'When I create a pod "p" with no resources\nThen the request is accepted',
    "policies-emptied": SECOND_POD,
    "policy-labels-dropped": 'Given a quota "q" of pods=1\nWhen I label quota "q" with "a=${namespace}"\n'
    'Then listing quotas labelled "a=${namespace}" across projects gives "q"',
    "minimums-tripled": LIMITS + 'When I create a claim "c" of 7Gi\nThen the request is accepted',
    "workload-updates-refused": 'Given a deployment "w" of 0 pods with no resources\n'
    'When I label deployment "w" with "a=b"\nThen the request is accepted',
}


@pytest.fixture(scope="module")
def faulty_runs(tmp_path_factory):
    def run(fault, folder):
        with users_cluster(folder, fault=fault) as (path, api), giving(api, CONTAINER_DEFAULTS, POD_CAP):
            return Cli(folder).run(
                {"a": SHOWS[fault]}, "--kubeconfig", path, "--timeout", "3", "--accept-policy=platform"
            )

    folders = [tmp_path_factory.mktemp(fault) for fault in FAULTS]
    with concurrent.futures.ThreadPoolExecutor(4) as pool:  # each spends most of its time waiting
        return dict(zip(FAULTS, pool.map(run, FAULTS, folders), strict=True))


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_red_under_platform_defaults_that_were_accepted(faulty_runs, fault):
    done = faulty_runs[fault]
    assert (done.status, done.verdicts) == (1, {"a": "failed"}), done.results["a"]["message"]
    assert ["does not enforce" in problem for problem in done.summary["problems"]] == [True] * fault.endswith("-off")


def test_pods_that_admission_refuses_cannot_tell_until_they_are_styled_for_it(cli, cluster):
    path, api = cluster
    rules = [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]
    expression = (
        "object.spec.containers.all(c, c.image.startsWith('registry.example.com/')) && has(object.metadata.labels)"
        " && 'team' in object.metadata.labels && !has(object.spec.nodeSelector)"
    )
    group = "/apis/admissionregistration.k8s.io/v1"
    specs = {
        "validatingadmissionpolicies": {
            "matchConstraints": {"resourceRules": rules},
            "validations": [{"expression": expression}],
        },
        "validatingadmissionpolicybindings": {"policyName": "registries", "validationActions": ["Deny"]},
    }
    for resource, spec in specs.items():
        api.request("POST", f"{group}/{resource}", {"metadata": {"name": "registries"}, "spec": spec}).require()
    pod = {"metadata": {"name": "p"}, "spec": {"containers": [{"name": "a", "image": "other"}]}}
    until(
        lambda: "registries" in api.request("POST", "/api/v1/namespaces/default/pods", pod, {"dryRun": "All"}).message
    )
    scenarios = {
        "pod": SECOND_POD,
        "@broken-in:>=1.33 bug": DEADLINE,
        "workload": 'When I create a deployment "w" of 2 pods with no resources\nThen the project holds 2 pods',
        "secret": 'When I create a secret "s"\nThen the request is accepted',
    }
    try:
        refused = cli.run(scenarios, "--kubeconfig", path)
        assert (refused.status, list(refused.verdicts.values())) == (1, [*["inconclusive"] * 3, "passed"])
        assert "--pod-image" in refused.output
        style = ["--pod-image=registry.example.com/none", "--pod-labels=team=qa", "--pod-node-selector="]
        styled = cli.run(scenarios, "--kubeconfig", path, *style)
        assert (styled.status, list(styled.verdicts.values())) == (0, ["passed", "known-bug", "passed", "passed"])
    finally:
        api.request("DELETE", f"{group}/validatingadmissionpolicybindings/registries").require()
