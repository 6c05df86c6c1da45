"""Every Then sentence fails on a real cluster when it should, and says why. Nothing passes by accident."""

import os
import re
import textwrap

import pytest

from quotaspec.features import FOLDER

POD = 'Given a pod "p" with requests cpu=1\n'
QUOTA = 'Given a quota "q" of pods=1, count/unicorns=1\n'
ACCEPTED = 'When I create a secret "s"\n'
REFUSED = 'Given a quota "q" of pods=0\nWhen I create a pod "p" with no resources\n'
LIMITS = 'Given a limit range "lr" with:\n|type|resource|min|max|\n|Container|memory|100Mi|1Gi|\n|Container|cpu||1|\n'
WORKLOAD = 'Given a quota "q" of pods=0\nAnd a replica set "w" of 1 pod with no resources\n'
DEPLOYMENT = 'Given a quota "q" of pods=%d\nAnd a deployment "w" of 2 pods with no resources\n'
BURST = 'Given a quota "q" of pods=2\nWhen 1 client creates 5 pods at once, each with no resources\n'
WATCHED = 'Given a quota "q" of requests.cpu=1500m\nAnd I watch quota "q"\nAnd a pod "p" with requests cpu=1\n'
USAGE = "\n| resource | used | hard |\n| pods | 1 | 2 |"
CRQ = 'Given a project "a" labelled "t=a"\nAnd a cluster quota "c" on projects labelled "t=a" with:\n|resource|hard|\n|pods|2|\n'


def yaml(step, text):
    return f'{step}\n"""\n{textwrap.dedent(text).strip()}\n"""\n'


def claiming(used):
    """Steps that make a quota's status wrong, as a race does."""
    return yaml('When I patch the status of quota "q" with:', f"used: {{requests.cpu: {used}}}")


def shop(quota):
    template, values = (FOLDER / "behaviour" / f"shop-{part}.yaml" for part in ("template", "values"))
    return (
        f'Given a quota "q" of {quota}\nWhen I install the application in "{template}" with the values in "{values}"\n'
    )


def pod_yaml(container):
    return yaml(
        "When I create:", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [%s]}}" % container
    )


ABSENT_WEBHOOK = """
    apiVersion: admissionregistration.k8s.io/v1
    kind: %sWebhookConfiguration
    metadata: {name: "${namespace}-hook"}
    webhooks:
      - name: absent.example.com
        admissionReviewVersions: [v1]
        sideEffects: None
        namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: "${namespace}"}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
        clientConfig: {service: {name: none, namespace: "${namespace}"}}
"""

# Each is named for the sentence that fails in it, with the text that its message must hold.
FAILURES = {
    "HOW_MANY of the requests are FATES": (
        BURST + "Then at least 3 of the requests are accepted or in conflict",
        "2 accepted, 3 refused, 0 in conflict.\n  403 .*exceeded quota",
    ),
    'HOW_MANY of the requests are refused with "TEXT"': (
        BURST + 'Then 3 of the requests are refused with "limited: pods=5"',
        "refusal: .*limited: pods=2",
    ),
    # By the time of the Then step the second pod is gone, and the status never showed more than one.
    'quota "NAME" was never exceeded': (
        WATCHED + claiming(0) + 'And I create a pod "more" with requests cpu=600m\nAnd I delete pod "more"\n'
        'Then quota "q" was never exceeded',
        "2 pods came to 1600m, and hard is 1500m",
    ),
    'quota "NAME" was exceeded': (
        WATCHED + 'And the node reports pod "p" as Succeeded\nAnd a pod "next" with requests cpu=1500m\n'
        'Then quota "q" was exceeded',
        "stayed within",
    ),
    'quota "NAME" peaked at AMOUNTS': (
        WATCHED + 'When I delete pod "p"\nThen quota "q" peaked at requests.cpu=0',
        r"requests\.cpu +0 +1$",
    ),
    'quota "NAME" has used just what exists': (
        WATCHED + claiming("1200m") + 'Then quota "q" has used just what exists',
        r"requests\.cpu +1 +1200m",
    ),
    'quotas "NAME" and "OTHER" show the same usage': (
        WATCHED + 'And a quota "r" of requests.cpu=9\n' + claiming(0) + 'Then quotas "q" and "r" show the same usage',
        r"requests\.cpu +0 +1",
    ),
    "it fits": (shop("pods=3") + "Then it fits", "stuck"),
    "it fits, or is only slowed": (shop("pods=2") + "Then it fits, or is only slowed", "exceeded quota: q"),
    "it is slowed": (shop("pods=9") + "Then it is slowed", "fits"),
    'it is stuck with "TEXT"': (shop("pods=3") + 'Then it is stuck with "limited: pods=30"', "limited: pods=3\\b"),
    "it needs AMOUNTS": (shop("pods=9") + "Then it needs pods=9", "pods +9 +4"),
    'the rollout of KIND "NAME" finishes': (
        DEPLOYMENT % 1 + 'Then the rollout of deployment "w" finishes',
        "exceeded quota: q",
    ),
    'the rollout of KIND "NAME" is stuck with "TEXT"': (
        DEPLOYMENT % 2 + 'Then the rollout of deployment "w" is stuck with "exceeded quota"',
        "The rollout finished",
    ),
    'KIND "NAME" has:': (
        POD + yaml('Then pod "p" has:', "spec: {priority: 7, hostname: x}"),
        r"priority +7 +0\n.*hostname",
    ),
    'KIND "NAME" does not exist': (POD + 'Then pod "p" does not exist', r'"p" exists\.\s+Waited 2 s'),
    "the project holds COUNT KIND": (POD + "Then the project holds 2 pods", "It holds 1: p"),
    'listing KIND labelled "SELECTOR" across projects gives "NAMES"': (
        POD + 'Then listing pods labelled "a=${namespace}" across projects gives "p"',
        "The list has: nothing",
    ),
    "the request is accepted": (REFUSED + "Then the request is accepted", "got 403 .* exceeded quota: q"),
    "the request is refused": (ACCEPTED + "Then the request is refused", "The request was accepted"),
    'the request is refused with "TEXT"': (
        REFUSED + 'Then the request is refused with "pods=10"',
        "refusal: .*pods=1,",
    ),
    'the request is refused in the very words "TEXT"': (
        REFUSED + 'Then the request is refused in the very words "pods=1000m"',
        "expected: pods=1000m",
    ),
    "the request is refused for just these reasons:": (
        LIMITS + 'When I create a pod "p" with limits cpu=2, memory=2Gi\n'
        "Then the request is refused for just these reasons:\n|reason|\n|maximum cpu|\n|minimum memory|",
        "missing: +minimum memory\nunexpected: maximum memory",
    ),
    "the request fails because the name is taken": (
        REFUSED + "Then the request fails because the name is taken",
        "Expected 409 .* got 403",
    ),
    "the request is denied for lack of permission": (
        REFUSED + "Then the request is denied for lack of permission",
        "Expected a denial .* exceeded quota",
    ),
    'the request is accepted with the warning "TEXT"': (
        ACCEPTED + 'Then the request is accepted with the warning "old"',
        "warnings: none",
    ),
    'quota "NAME" shows:': (QUOTA + 'Then quota "q" shows:' + USAGE, r"pods +1 +0\npods \(hard\) +2 +1"),
    'quota "NAME" has used AMOUNTS': (QUOTA + 'Then quota "q" has used pods=1', "pods +1 +0"),
    'quota "NAME" keeps showing for N second(s):': (
        QUOTA + 'And a cron job "c" on the schedule "@every 2s" that keeps no finished jobs\n'
        'Then quota "q" keeps showing for 30 seconds:\n|resource|used|\n|pods|0|',
        r"pods +0 +1\s+Seen after",
    ),
    'quota "NAME" limits "RESOURCE" but does not count it': (
        QUOTA + 'Then quota "q" limits "pods" but does not count it',
        "It is counted: 0 used",
    ),
    'limit range "NAME" shows:': (
        LIMITS + 'Then limit range "lr" shows:\n|type|resource|default|\n|Container|cpu|2|',
        r"Container\.default\.cpu +2 +1",
    ),
    "the smallest memory limit admitted is SIZE": (
        LIMITS + "Then the smallest memory limit admitted is 150Mi",
        "admitted is 100Mi",
    ),
    'pod "NAME" has RESOURCES': (POD + 'Then pod "p" has no resources', r"requests\.cpu +\(absent\) +1"),
    'KIND "NAME" has a Warning event "REASON" containing "TEXT"': (
        WORKLOAD + 'Then replica set "w" has a Warning event "FailedCreate" containing "must specify"',
        "Warning FailedCreate: .* exceeded quota",
    ),
    'KIND "NAME" has a Warning event "REASON" for just these reasons:': (
        WORKLOAD
        + 'Then replica set "w" has a Warning event "FailedCreate" for just these reasons:\n|reason|\n|maximum|',
        "Warning FailedCreate: .* exceeded quota",
    ),
    'KIND "NAME" has one Warning event "REASON" that counts the repeats': (
        WORKLOAD + 'Then replica set "w" has one Warning event "SuccessfulCreate" that counts the repeats',
        'The last events of ReplicaSet "w"',
    ),
    'the command prints "TEXT"': (
        POD + 'When I run "kubectl get pods"\nThen the command prints "Running"',
        r"succeeded, and printed:\nNAME.*\np .*Pending",
    ),
    'the command fails with "TEXT"': (
        'When I run "kubectl create configmap c"\nThen the command fails with "created"',
        "The command succeeded",
    ),
}
OPENSHIFT_FAILURES = {
    'cluster quota "NAME" shows:': (CRQ + 'Then cluster quota "c" shows:' + USAGE, "pods +1 +0"),
    'cluster quota "NAME" shows for project "MEMBER":': (
        CRQ + 'Then cluster quota "c" shows for project "main":' + USAGE,
        r"pods +1 +\(no entry\)",
    ),
    'the project sees cluster quota "NAME" showing:': (
        CRQ + 'And I work in project "main"\nThen the project sees cluster quota "c" showing:' + USAGE,
        "not applied",
    ),
    'the project does not see cluster quota "NAME"': (
        CRQ + 'And a pod "p" with no resources\nThen the project sees cluster quota "c" showing:' + USAGE + "\n"
        'And the project does not see cluster quota "c"',
        "It is applied",
    ),
}
ACCIDENTS = {
    "refusals of a burst unchecked": (BURST + "Then 2 of the requests are accepted", "failed", "are refused. looked"),
    "a bound that always holds": (BURST + "Then at most 5 of the requests are refused", "broken", "always hold"),
    "a burst as one request": (ACCEPTED + BURST + "Then the request is accepted", "broken", "no request to judge"),
    "one request as a burst": (ACCEPTED + "Then all of the requests are accepted", "broken", "no requests to judge"),
    "a refused burst as set-up": (BURST.replace("When", "And") + "Then the project holds 2 pods", "broken", "403"),
    "a burst of invalid objects": (
        "When 1 client creates 2 pods at once, each with requests cpu=2 and limits cpu=1\n"
        "Then all of the requests are refused",
        "broken",
        "is invalid",
    ),
    "no watch": (QUOTA + 'Then quota "q" was never exceeded', "broken", "nothing was seen"),
    "a watch too late": (QUOTA + 'When I watch quota "q"\nThen quota "q" was never exceeded', "broken", "just begun"),
    "a watched quota changed": (
        WATCHED + 'When I set quota "q" to requests.cpu=1m\nThen quota "q" was never exceeded',
        "broken",
        "has changed since",
    ),
    "quotas with no key in common": (
        QUOTA + 'And a quota "r" of services=1\nThen quotas "q" and "r" show the same usage',
        "broken",
        "nothing to compare",
    ),
    "no such quota": ('Then quota "q" has used pods=0', "broken", '"q" does not exist'),
    "deleted quota": (QUOTA + 'When I delete quota "q"\nThen quota "q" has used pods=0', "failed", "does not exist"),
    **{
        f"a count that a {kind} passes by": (
            f'Given a quota "q" of pods=20\nWhen I create a {kind} "w" of 8 pods with no resources\nThen {check}',
            "failed",
            seen,
        )
        for kind, check, seen in [
            ("deployment", "the project holds 3 pods", "It holds 8"),
            ("replication controller", 'quota "q" has used pods=0', "pods +0 +8"),
            ("stateful set", "the project holds 0 pods", "It holds 1"),
            ("job", "the project holds 1 pod", "It holds 8"),
        ]
    },
    "no used entry": (QUOTA + 'Then quota "q" has used count/unicorns=0', "failed", "Nothing counts count/unicorns"),
    "no such key": (QUOTA + 'Then quota "q" has used secrets=0', "broken", "does not limit secrets"),
    "misspelt field": (
        pod_yaml("{name: a, image: i, resorces: {}}") + "Then the request is accepted",
        "broken",
        "resorces",
    ),
    "misspelt field, refused": (
        'Given a quota "q" of pods=0\n' + pod_yaml("{name: a, image: i, resorces: {}}") + "Then the request is refused",
        "broken",
        "resorces",
    ),
    "misspelt patch": (
        POD + yaml('When I patch pod "p" with:', "spec: {deadlin: 1}") + "Then the request is refused",
        "broken",
        "deadlin",
    ),
    "misspelt absence": (POD + yaml('Then pod "p" has:', "spec: {deadlin: null}"), "broken", "spec.deadlin"),
    "misspelt quantity": (
        pod_yaml("{name: a, image: i, resources: {limits: {cpu: 1K}}}") + "Then the request is refused",
        "broken",
        "could not read a quantity",
    ),
    "misspelt kind": ('Then secrte "s" does not exist', "broken", 'do you mean "secret"'),
    "unchecked at the end": (REFUSED + 'Then quota "q" has used pods=0', "failed", "no .Then the request"),
    "unchecked before the next": (REFUSED + ACCEPTED + "Then the request is accepted", "failed", "exceeded quota"),
    "404": ('When I label pod "p" with "a=b"\nThen the request is refused', "broken", "404"),
    "404 of a command": (
        'When I run "kubectl delete pod p"\nThen the command fails with "found"',
        "broken",
        "NotFound",
    ),
    "409": (ACCEPTED + ACCEPTED + "Then the request is refused", "failed", "409"),
    "denial": (
        'Given I act as the project admin\nWhen I create a quota "q" of pods=1\nThen the request is refused',
        "failed",
        "cannot create resource",
    ),
    **{
        f"a {kind} webhook that is not yet in force": (
            yaml("Given these objects:", ABSENT_WEBHOOK % kind) + ACCEPTED + "Then the request is accepted",
            "broken",
            'failed calling webhook "absent.example.com"',
        )
        for kind in ("Validating", "Mutating")
    },
    "no request": (POD + "Then the request is accepted", "broken", "no request to judge"),
    "refused set-up": ('Given a quota "q" of pods=0\n' + POD + "Then the project holds 0 pods", "broken", "403"),
    "nothing to delete": ('When I delete the pods labelled "a=b"\nThen the project holds 0 pods', "broken", "no pods"),
}


def run_failures(cli, failures, kubeconfig):
    scenarios = {name: case[0] for name, case in failures.items()}
    return cli.run(scenarios, "--kubeconfig", kubeconfig, "--timeout", "2", "--jobs", "4").results


@pytest.fixture(scope="module")
def results(module_cli, kubeconfig):
    return run_failures(module_cli, FAILURES | ACCIDENTS, kubeconfig)


def assert_failed_at_last_step(result, steps, message):
    assert (result["verdict"], result["phase"]) == ("failed", "then"), result["message"]
    assert result["step"] == re.findall(r"^(?:Then|And) .*", steps, re.M)[-1]
    assert re.search(message, result["message"])


@pytest.mark.parametrize("sentence", FAILURES)
def test_sentence_fails(results, sentence):
    assert_failed_at_last_step(results[sentence], *FAILURES[sentence])


@pytest.mark.skipif("OPENSHIFT_KUBECONFIG" not in os.environ, reason="set OPENSHIFT_KUBECONFIG to run this")
def test_openshift_sentences_fail(cli):
    results = run_failures(cli, OPENSHIFT_FAILURES, os.environ["OPENSHIFT_KUBECONFIG"])
    for sentence, case in OPENSHIFT_FAILURES.items():
        assert_failed_at_last_step(results[sentence], *case)


def test_every_then_sentence_is_shown_to_fail(cli):
    declaration = 'with the bug it fails with "TEXT"'  # it checks nothing
    assert set(re.findall(r"^Then (.*)", cli("steps").output, re.M)) - {declaration} == {*FAILURES, *OPENSHIFT_FAILURES}


@pytest.mark.parametrize("name", ACCIDENTS)
def test_accident_does_not_pass(results, name):
    _, verdict, message = ACCIDENTS[name]
    assert results[name]["verdict"] == verdict
    assert re.search(message, results[name]["message"])


YIELDING_STEP = """
from pathlib import Path
from quotaspec.steps.sentences import then

@then('the team sees "{word}"')
def sees(word):
    assert word == "right"
    yield
    Path("cleaned-up").touch()
"""


def test_a_teams_step_that_yields_runs_and_so_does_its_clean_up(cli, kubeconfig):
    cli.write("conftest.py", YIELDING_STEP)
    done = cli.run({word: f'Then the team sees "{word}"' for word in ("right", "wrong")}, "--kubeconfig", kubeconfig)
    assert done.verdicts == {"right": "passed", "wrong": "failed"}
    assert (cli.folder / "cleaned-up").exists()


def test_an_old_server_neither_hides_misspelt_fields_nor_has_its_namespace_withheld(cli):
    scenarios = {name: case[0] for name, case in ACCIDENTS.items() if re.match("misspelt (field|patch)", name)}
    scenarios["spelt right"] = pod_yaml("{name: a, image: i, resources: {}}") + "Then the request is accepted"
    scenarios["token"] = 'Given a quota "q" of secrets=5, pods=0\n' + POD + "Then the project holds 0 pods"
    results = cli.run(scenarios, "--cluster", "local", "--kubernetes", "1.20.3").results
    assert "namespaces/qs-" in results.pop("token")["message"]  # its token Secret has the namespace as a value
    assert results.pop("spelt right")["verdict"] == "passed"
    assert [("unknown field" in each["message"], each["verdict"]) for each in results.values()] == [
        (True, "broken")
    ] * 3
