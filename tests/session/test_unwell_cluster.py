"""What a cluster lacks is a skip. What it has, and is down, is not."""

import pytest
from support.cli import PASSING, until
from support.platform import users_cluster
from support.proxy import spoiling_proxy, status

from quotaspec.clusters.local import CONTROLLERS, LocalServer
from quotaspec.clusters.spec import Spec
from quotaspec.model import labels
from quotaspec.model.releases import DEFAULT
from quotaspec.policy.ailments import NOT_COUNTING

HOOKS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/quotaspec"
SERVICES = "/apis/apiregistration.k8s.io/v1/apiservices"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with users_cluster(tmp_path_factory.mktemp("cluster"), limited=["PriorityClass"]) as found:
        yield found


def test_an_api_that_is_registered_but_down_breaks_only_the_scenarios_that_need_it(cli, tmp_path):
    with users_cluster(tmp_path) as (path, api):
        spec = {"group": "image.openshift.io", "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 1}
        spec |= {"service": {"namespace": "default", "name": "absent"}, "insecureSkipTLSVerify": True}
        api.request("POST", SERVICES, {"metadata": {"name": "v1.image.openshift.io"}, "spec": spec}).require()
        until(lambda: "image.openshift.io" in api.ping("/apis")[1])
        scenarios = {"@needs:image-streams down": PASSING, "@needs:cluster-quota absent": PASSING, "other": PASSING}
        done = cli.run(scenarios, "--kubeconfig", path, "--timeout", "2")
    assert (done.status, done.verdicts) == (1, {"down": "broken", "absent": "skipped", "other": "passed"})
    assert "image.openshift.io/v1 is registered but down" in done.results["down"]["message"]


@pytest.mark.parametrize("policy", ["Fail", "Ignore"])
def test_an_override_webhook_that_is_down_is_no_skip(cli, cluster, policy):
    path, api = cluster
    hooks = api.get(HOOKS)["webhooks"]
    service = {"service": {"namespace": "default", "name": "absent"}}
    down = [{**hooks[0], "failurePolicy": policy, "clientConfig": service}]
    assert labels.OVERRIDE_OPT_IN in str(down)
    api.request("PATCH", HOOKS, {"webhooks": down}).require()
    try:
        done = cli.run({"@needs:override a": PASSING, "b": PASSING}, "--kubeconfig", path)
    finally:
        api.request("PATCH", HOOKS, {"webhooks": hooks}).require()
    assert (done.status, done.verdicts) == (1, {"a": "broken", "b": "passed"})


def test_a_probe_that_meets_a_passing_error_is_tried_again(cli, cluster):
    surveyed = []

    def spoil(method, path, body):
        if "storageclasses" in path:  # which only a later probe of the first survey asks for
            surveyed.append(path)
        return (
            status(500, "InternalError", "etcd is busy")
            if "-override-" in path and "/pods" in path and not surveyed
            else None
        )

    with spoiling_proxy(cluster[0], cli.folder / "proxied", spoil):
        done = cli.run({"@needs:override a": PASSING}, "--kubeconfig", "proxied")
    assert (done.verdicts, "etcd is busy" in done.output) == ({"a": "passed"}, True)


def test_a_quota_refusal_that_comes_as_500_is_a_refusal(cli, cluster):
    steps = """
    When I create a pod "p" with priority class "system-cluster-critical"
    Then the request is refused with "insufficient quota to match these scopes"
    """
    assert cli.run({"a": steps}, "--kubeconfig", cluster[0]).verdicts == {"a": "passed"}


def test_where_quotas_are_not_enforced_only_what_cannot_come_true_is_given_up(cli):
    quota = 'Given a quota "q" of pods=9\n'
    scenarios = {
        "never": quota + 'When I create a pod "p" with no resources\nThen quota "q" has used pods=1',
        "@timeout:1 says how long": quota + 'When I create a pod "p" with no resources\nThen quota "q" has used pods=1',
        "in time": quota + 'And a cron job "w" on the schedule "@every 2s" that keeps no finished jobs\nThen the project holds 1 job',
    }  # fmt: skip
    done = cli.run(scenarios, "--cluster=local", "--fault=quota-admission-off", "--timeout=900")
    assert done.verdicts == {"never": "failed", "says how long": "failed", "in time": "passed"}
    assert done.results["never"]["message"].endswith("is the ResourceQuota admission plugin off?")
    assert "Waited 1 s." in done.results["says how long"]["message"]


class WithoutQuotaController(LocalServer):
    def _spawn(self, name, flags, program=""):
        super()._spawn(name, [*flags, "controllers=*,-resourcequota"] if name == CONTROLLERS else flags, program)


def test_a_quota_controller_that_is_off_is_a_problem_of_the_run_and_is_waited_for_once(cli, tmp_path_factory):
    server = WithoutQuotaController(Spec("local", DEFAULT), tmp_path_factory.mktemp("cluster"))
    try:
        scenarios = {"counts": PASSING, "needs no quota": 'Given a secret "s"\nThen the project holds 1 secret'}
        done = cli.run(scenarios, "--kubeconfig", server.start().kubeconfig, "--timeout=10")
    finally:
        server.stop()
    assert (done.status, done.summary["problems"]) == (1, [NOT_COUNTING])
    assert (done.verdicts["counts"] != "passed", done.verdicts["needs no quota"]) == (True, "passed")
    assert "Waited 10 s" not in done.output
