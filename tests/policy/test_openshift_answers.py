"""Our reading of answers that were recorded from OpenShift's servers. This tests our code, not OpenShift."""

import json

import pytest
from support.cli import CHECKOUT

from quotaspec.kube.discovery import Kind
from quotaspec.model import labels
from quotaspec.model.answer import Answer, Cause
from quotaspec.model.fields import differences
from quotaspec.model.override import overridden
from quotaspec.model.quotas import quota_shares, quota_status
from quotaspec.model.text import clause_differences
from quotaspec.policy.openshift import CLUSTER_QUOTAS, OpenShift
from quotaspec.scenario.guards import confine
from quotaspec.steps.usage import usage_complaint

RECORDED = json.loads((CHECKOUT / "tests/data/openshift-answers.json").read_text())


def test_a_cluster_quota_has_totals_and_shares_once_it_is_counted():
    counted = RECORDED["cluster quota, counted"]
    assert quota_shares(RECORDED["cluster quota, just created"]) == {}
    assert [share["used"]["secrets"] for share in quota_shares(counted).values()] == ["9", "0"]
    assert usage_complaint(quota_status(counted), {"secrets": {"used": "9", "hard": "10"}}) is None
    assert usage_complaint(quota_status(counted), {"secrets": {"used": "10"}}).split()[-3:] == ["secrets", "10", "9"]


def test_a_cluster_quotas_selector_is_narrowed_to_the_scenario():
    kind = Kind("quota.openshift.io/v1", "ClusterResourceQuota", "clusterresourcequotas", namespaced=False)
    confined = confine(
        kind,
        OpenShift.kinds[CLUSTER_QUOTAS],
        RECORDED["cluster quota, just created"],
        {labels.SCENARIO: "mine"},
        ["mine"],
    )
    assert confined["spec"]["selector"]["labels"]["matchLabels"] == {"user": "dev", labels.SCENARIO: "mine"}


def test_the_11th_secret_is_a_refusal():
    answer = Answer("POST", "", None, 403, RECORDED["the 11th secret"])
    assert (answer.refused, answer.cause) == (True, Cause.QUOTA)


@pytest.mark.parametrize("limit", RECORDED["overridden"])
def test_our_webhook_computes_what_the_real_one_does(limit):
    assert differences(overridden(limit), RECORDED["overridden"][limit]) == []


def test_the_deployers_event_has_the_four_maximums():
    reasons = [
        f"maximum {resource} usage per {scope} is {bound}, but limit is {limit}"
        for resource, bound, limit in (("cpu", "500m", "1400m"), ("memory", "750Mi", "1500Mi"))
        for scope in ("Pod", "Container")
    ]
    assert clause_differences(RECORDED["deployer event"], reasons) == []
