"""What is particular to OpenShift: its kinds, its admission caches, its projects and what they start with."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from quotaspec.kube.api import Api
from quotaspec.kube.discovery import Kinds
from quotaspec.kube.permissions import permits
from quotaspec.model import labels
from quotaspec.model.answer import Answer
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.model.kinds import (
    ACCOUNTS,
    CONFIG_MAPS,
    CONTROLLERS,
    KINDS,
    LIMIT_RANGES,
    NAMESPACES,
    PODS,
    QUOTAS,
    SECRETS,
    TEMPLATE,
    KindFacts,
    Role,
)
from quotaspec.model.pods import IMAGE, manifest, pod_spec, template
from quotaspec.model.quantity import same_quantity
from quotaspec.model.quotas import quota_shares
from quotaspec.policy.platform import Kubernetes
from quotaspec.policy.probes import Probe, one_limit, quota_probe
from quotaspec.policy.progress import AT_REST, BUSY, READERS, Progress, is_observed

CLUSTER_QUOTAS = "clusterresourcequotas.quota.openshift.io"
APPLIED_QUOTAS = f"applied{CLUSTER_QUOTAS}"
IMAGE_STREAMS = "imagestreams.image.openshift.io"
DEPLOYMENT_CONFIGS = "deploymentconfigs.apps.openshift.io"
BUILDS = "builds.build.openshift.io"
TEMPLATES = "templates.template.openshift.io"
PROJECTS = "projects.project.openshift.io"
OVERRIDES = "clusterresourceoverrides.admission.autoscaling.openshift.io"
DEPLOYED_BY = "openshift.io/deployment-config.name"
DEPLOYER_FOR = "openshift.io/deployer-pod-for.name"
ROLLOUT_PHASE = "openshift.io/deployment.phase"

_OWN_SERVER = tuple(f"{name}.openshift.io" for name in ("apps", "build", "image", "route", "template", "quota"))
_ACCOUNT_NAMES = ("default", "builder", "deployer")
_BINDING_NAMES = ("admin", "system:deployers", "system:image-builders", "system:image-pullers")
_RUN_DESCRIPTION = "quotaspec run "
_SELECTOR_FORMS = {"Exists": "{key}", "DoesNotExist": "!{key}", "In": "{key} in ({0})", "NotIn": "{key} notin ({0})"}


def is_openshift(served: Kinds) -> bool:
    return any(served.registered(group) for group in (*_OWN_SERVER, "project.openshift.io"))


def image_tags(count: int) -> list[Json]:
    images = [{"kind": "DockerImage", "name": f"{IMAGE}:{number}"} for number in range(count)]
    return [{"name": f"tag{number}", "from": image, "reference": True} for number, image in enumerate(images)]


def _deployment_config(config: Json, controllers: list[Json]) -> Progress:
    if not is_observed(config):
        return BUSY
    latest = f"{name_of(config)}-{dig(config, 'status', 'latestVersion')}"
    phases = {name_of(each): dig(each, "metadata", "annotations", ROLLOUT_PHASE) for each in controllers}
    if (
        dig(config, "status", "latestVersion")
        and phases.get(latest, "New") == "New"
        and not config["spec"].get("paused")
    ):
        return Progress(want=1, unit="deployer pods")
    return AT_REST


def _build(build: Json, pods: list[Json]) -> Progress:
    return Progress(have=len(pods), want=1, unit="builder pods") if dig(build, "status", "phase") == "New" else AT_REST


def _memory_request(pod: Json) -> object:
    return dig(pod["spec"]["containers"][0], "resources", "requests", "memory")


_STREAM = manifest(IMAGE_STREAMS, "canary")
_TAGS = image_tags(9)
_PROBES = (
    quota_probe(
        "cluster-quota",
        CLUSTER_QUOTAS,
        CONTROLLERS,
        manifest(CONTROLLERS, "canary", spec={"replicas": 0, "template": template("canary", pod_spec())}),
        unenforced="This cluster does not enforce cluster quotas: is the ClusterResourceQuota admission plugin off?",
    ),
    # OpenShift's own API server admits image streams and the like, with caches of its own. So does its override.
    quota_probe("openshift-quota", QUOTAS, f"count/{IMAGE_STREAMS}", _STREAM, groups=_OWN_SERVER),
    quota_probe(
        "openshift-cluster-quota",
        CLUSTER_QUOTAS,
        f"count/{TEMPLATES}",
        manifest(TEMPLATES, "canary", objects=[]),
        groups=_OWN_SERVER,
    ),
    Probe(
        "openshift-limits",
        LIMIT_RANGES,
        lambda number: one_limit("openshift.io/ImageStream", "max", "openshift.io/image-tags", number),
        {**_STREAM, "spec": {"tags": _TAGS}},
        lambda answer, number: f"({len(_TAGS)} > {number})" in answer.message,
        numbers=range(1, len(_TAGS)),
        groups=("image.openshift.io",),
    ),
    # The floor is the override's only use for a limit range. One that has no floor has no cache to wait for.
    Probe(
        "override",
        LIMIT_RANGES,
        lambda number: one_limit("Container", "min", "memory", 2**28 - number),
        manifest(PODS, "canary", spec=pod_spec(limits={"memory": "256Mi"})),
        lambda answer, number: answer.accepted and same_quantity(_memory_request(answer.body), 2**28 - number),
        opted_in=True,
    ),
)


class OpenShift(Kubernetes):
    kinds: Mapping[str, KindFacts] = {
        **KINDS,
        CLUSTER_QUOTAS: KindFacts(Role.QUOTA),
        DEPLOYMENT_CONFIGS: KindFacts(Role.WORKLOAD, TEMPLATE, (CONTROLLERS, PODS), only_selector_parks=True),
        BUILDS: KindFacts(Role.WORKLOAD, (), (PODS,), only_selector_parks=True),
        "buildconfigs.build.openshift.io": KindFacts(Role.WORKLOAD, (), (BUILDS, PODS), only_selector_parks=True),
        **dict.fromkeys((IMAGE_STREAMS, TEMPLATES, "imagestreamtags.image.openshift.io"), KindFacts(Role.INERT)),
        ACCOUNTS: KindFacts(Role.INERT, default_names=_ACCOUNT_NAMES),
        CONFIG_MAPS: KindFacts(Role.INERT, default_names=("kube-root-ca.crt", "openshift-service-ca.crt")),
        "rolebindings.rbac.authorization.k8s.io": KindFacts(Role.INERT, default_names=_BINDING_NAMES),
    }
    progress = {**READERS, DEPLOYMENT_CONFIGS: _deployment_config, BUILDS: _build}  # noqa: RUF012
    quota_keys = {r"openshift\.io/imagestreams": IMAGE_STREAMS, **Kubernetes.quota_keys}  # noqa: RUF012
    quota_views = (APPLIED_QUOTAS,)
    labels_namespaces_at_once = False

    @cached_property
    def probes(self) -> Sequence[Probe]:
        def registered(resource: str) -> bool:
            return self._served.registered(resource.partition(".")[2])

        kept = [probe for probe in _PROBES if registered(probe.policy) and registered(probe.request["kind"])]
        return [probe for probe in kept if registered(OVERRIDES) or not probe.opted_in]

    @cached_property
    def namespace_resource(self) -> str:
        return NAMESPACES if permits(self._api, "patch", NAMESPACES) else PROJECTS

    def make_namespace(self, api: Api, metadata: Json) -> Answer:
        """By request where that is allowed, as users get theirs, so that the project template applies."""
        if not self._may_request:
            return super().make_namespace(api, metadata)
        requests, name = self._served["projectrequests.project.openshift.io"], metadata["name"]
        request = {"metadata": {"name": name}, "description": _RUN_DESCRIPTION + metadata["labels"][labels.RUN]}
        answer = api.request("POST", requests.path(), requests.typed(request), repeatable=True)
        ours = {labels.RUN, labels.SCENARIO, labels.CANARY, labels.HEARTBEAT}
        needs_marks = {*metadata["labels"], *(metadata.get("annotations") or ())} - ours
        if answer.accepted and (self.namespace_resource == NAMESPACES or needs_marks):
            return api.request(
                "PATCH", self._served[NAMESPACES].path(name=name), {"metadata": metadata}, repeatable=True
            )
        return answer

    def marks(self, namespace: Json) -> Json:
        """A project's admin can write only its description and its display name."""
        annotations = dig(namespace, "metadata", "annotations") or {}
        run = annotations.get("openshift.io/description", "").partition(_RUN_DESCRIPTION)[2]
        if not run or not name_of(namespace).startswith(f"qs-{run}-"):
            return super().marks(namespace)
        key, _, value = annotations.get("openshift.io/display-name", "").partition("=")
        return {labels.RUN: run, key: value, **super().marks(namespace)}

    def mark(self, namespace: str, marks: Json) -> None:
        if self.namespace_resource == NAMESPACES:
            return super().mark(namespace, marks)
        [(key, value)] = marks.items()
        patch = {"metadata": {"annotations": {"openshift.io/display-name": f"{key}={value}"}}}
        self._api.request("PATCH", self._served[PROJECTS].path(name=namespace), patch, repeatable=True)
        return None

    def defaults_complaint(self, namespace: str, resource: str, items: list[Json], least: int) -> str | None:
        complaint = super().defaults_complaint(namespace, resource, items, least)
        if complaint or resource == CONFIG_MAPS:
            return complaint
        present = [name_of(item) for item in items]
        for account, has_pull_secret in self._usual_accounts(namespace).items():
            if resource == ACCOUNTS and account not in present:
                return f'A new project got no service account "{account}": are the controllers running?'
            if resource == SECRETS and has_pull_secret and not any(f"{account}-dockercfg-" in each for each in present):
                return f'A new project got no pull secret for "{account}": are the controllers running?'
        return None

    def is_ready_for_pods(self, namespace: str) -> bool:
        """Security context constraints refuse every pod until the project has its range of user ids."""
        if not self._served.registered("security.openshift.io"):
            return True
        project = self._api.get(self._served[self.namespace_resource].path(name=namespace))
        return bool(dig(project, "metadata", "annotations", "openshift.io/sa.scc.uid-range"))

    def reach_complaint(self, quota: Json) -> str | None:
        selector = dig(quota, "spec", "selector")
        if not selector:
            return None
        terms = [f"{key}={value}" for key, value in selector["labels"]["matchLabels"].items()]
        for term in selector["labels"].get("matchExpressions") or ():
            terms.append(_SELECTOR_FORMS[term["operator"]].format(",".join(term.get("values") or ()), key=term["key"]))
        wanted = (selector.get("annotations") or {}).items()
        projects = self._api.items(self._served[NAMESPACES].path(), {"labelSelector": ",".join(terms)})
        selected = {name_of(each) for each in projects if wanted <= each["metadata"].get("annotations", {}).items()}
        listed = set(quota_shares(quota))
        return (
            None
            if listed == selected
            else f'Cluster quota "{name_of(quota)}" counts {sorted(listed)}, not {sorted(selected)}.'
        )

    @cached_property
    def _may_request(self) -> bool:
        served = any(kind.resource == PROJECTS for kind in self._served.all())
        return served and permits(self._api, "create", "projectrequests.project.openshift.io")

    def _usual_accounts(self, namespace: str) -> dict[str, bool]:
        """Each default service account, and whether it gets a pull secret."""
        if self._settled_accounts is not None:
            return self._settled_accounts
        # This user can read no old project. An account gets its annotation at once, and its secret a moment later.
        accounts = self._api.items(self._served[ACCOUNTS].path(namespace))
        pulls = any(each.get("imagePullSecrets") or "pull-secret" in str(each["metadata"]) for each in accounts)
        return {name_of(each): pulls for each in accounts if name_of(each) in _ACCOUNT_NAMES}

    @cached_property
    def _settled_accounts(self) -> dict[str, bool] | None:
        """Those of the project "default", which is old enough to have all that it will get."""
        answer = self._api.request("GET", self._served[ACCOUNTS].path("default"))
        if not answer.accepted:
            return None
        accounts = [each for each in answer.body["items"] if name_of(each) in _ACCOUNT_NAMES]
        return {name_of(each): "-dockercfg-" in str(each.get("imagePullSecrets")) for each in accounts}
