"""Quantities, refusals, fields and release ranges."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.version import Version

from quotaspec.model.errors import BadInput
from quotaspec.model.fields import differences, selects
from quotaspec.model.override import overridden
from quotaspec.model.quantity import quantity, same_quantity
from quotaspec.model.releases import release_range, server_release
from quotaspec.model.text import clause_differences, clauses, says

SUFFIXES = ["", "m", "k", "M", "G", "Ki", "Mi", "Gi", "e3", "E2", "e-2", "u", "K", "mi", "GB", "i", "e", " Mi", "ki"]
NUMBERS = st.from_regex(r"\+?([0-9]{1,5}(\.[0-9]{0,3})?|\.[0-9]{1,3}|1,5|NaN|1_0|0x1)", fullmatch=True)
CLAUSES = st.builds(
    "{} {} usage per {} is {}Mi, but limit is {}m".format,
    *map(st.sampled_from, (["minimum", "maximum"], ["cpu", "memory"], ["Pod", "Container"])),
    *[st.integers(1, 2000)] * 2,
)


@given(NUMBERS, st.sampled_from(SUFFIXES))
def test_a_quantity_is_valid_exactly_when_a_real_server_takes_it_and_has_the_same_value(api, number, suffix):
    text = number + suffix
    body = {"metadata": {"name": "q"}, "spec": {"hard": {"memory": text}}}
    answer = api.request("POST", "/api/v1/namespaces/default/resourcequotas", body, {"dryRun": "All"})
    assert same_quantity(text, text) == answer.accepted
    if answer.accepted:  # a quota rounds up to thousandths
        assert 0 <= quantity(answer.body["spec"]["hard"]["memory"]) - quantity(text) < Fraction(1, 1000)


@pytest.mark.parametrize("text", ["", "Mi", "1K", "NaN", "1e999999999", "٣", "1 Gi", "true", "9" * 5000])
def test_what_is_no_quantity(text):
    with pytest.raises(BadInput, match="is not a quantity"):
        quantity(text)


@given(st.lists(CLAUSES, min_size=2, max_size=5, unique=True), st.randoms())
def test_clauses_match_in_any_order_and_none_may_be_missing(reasons, random):
    message = f'pods "p" is forbidden: [{", ".join(random.sample(reasons, len(reasons)))}]'
    assert sorted(clauses(message)) == sorted(reasons)
    assert says(message, f"forbidden: [{', '.join(reasons)}]")
    assert clause_differences(message, reasons) == []
    assert clause_differences(message, reasons[1:]) == [f"unexpected: {reasons[0]}"]
    assert not says(message, f"[{reasons[0]}, maximum gpu usage per Pod is 1]")
    assert not says(message, f"forbidden: [{', '.join(reasons[1:])}]")


@given(st.integers(1, 5000), st.integers(1, 5000))
def test_amounts_in_a_message_match_by_value_and_whole(left, right):
    assert says(f"but request is {left * 2**20}.", f"request is {right}Mi") == (left == right)
    assert says(f"used: pods={left}, limited", f"pods={right}") == (left == right)


@pytest.mark.parametrize(
    ("message", "text", "matches"),
    [
        ("must specify cpu for: a,b; memory for: a", "must specify cpu,memory", True),
        ("must specify cpu for: a", "must specify cpu,memory", False),
        ("must specify cpu for: app", "must specify cpu for: helper", False),
        ("but limit is 1572864k", "limit is 1500Mi", True),
        ("spec.containers[0].resources: bad", "containers[1].resources", False),
        ("limited: pods=10", "limited: pods=1", False),
        ("is 1.5", "is 1", False),
        ('pods "hooks-2-deploy"', "hooks-2-deploy", True),
        ("exceeded quota: compute-gpu, requested", "exceeded quota: compute", False),
        ("exceeded quota: quota, requested", "exceeded quota: q", False),
        ("exceeded quota: q10, requested", "exceeded quota: q1", False),
        ("requested: services.nodeports=1", "requested: services", False),
        ("exceeded quota: q, requested", "exceed", False),
        ("limited: limits.memory=1Gi", "memory=1Gi", False),
        ("limited: count/pods=1", "pods=1", False),
        ("is 1500Mi", "500Mi", False),
        ("exceeded quota: team-compute, requested", "compute, requested", False),
        ('pods "p" is forbidden', 'Error from server (Forbidden): pods "p" is forbidden', True),
    ],
)
def test_wording(message, text, matches):
    assert says(message, text) == matches


@pytest.mark.parametrize(
    ("expected", "seen", "fields"),
    [
        ({"hard": {"memory": "1024Mi", "pods": 5}}, {"hard": {"memory": "1Gi", "pods": "5", "cpu": "1"}}, []),
        ({"labels": {"size": "1000m"}}, {"labels": {"size": "1"}}, ["labels.size"]),
        ({"a": 1, "b": {"c": 2}}, {"a": 2}, ["a", "b.c"]),
        ({"resources": {}}, {"resources": {"limits": {}}}, ["resources"]),
        ({"resorces": {}}, {"resources": {}}, []),  # the schema finds that slip
        ({"l": []}, {}, []),
        ({"l": []}, {"l": [1]}, ["l"]),
        ({"a": None}, {"a": 0}, ["a"]),
        ({"a": True}, {"a": 1}, ["a"]),
        ({"l": [{"a": 1}, {"a": 1, "b": 2}]}, {"l": [{"a": 1, "b": 2}, {"a": 1}]}, []),
        ({"l": [{"a": 1}, {"a": 1}]}, {"l": [{"a": 1}]}, ["l"]),
        ({"l": [{"n": "x", "v": 1}]}, {"l": [{"n": "y", "v": 3}, {"n": "x", "v": 2}]}, ["l[1].v"]),
    ],
)
def test_fields(expected, seen, fields):
    assert [difference.field for difference in differences(expected, seen)] == fields


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        ({"app": "w"}, True),
        ({"matchLabels": {"app": "w", "tier": "a"}}, False),
        ({"matchExpressions": [{"key": "app", "operator": "In", "values": ["v", "w"]}]}, True),
        ({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["w"]}]}, False),
        ({"matchExpressions": [{"key": "tier", "operator": "NotIn", "values": ["a"]}]}, True),
        ({"matchExpressions": [{"key": "tier", "operator": "DoesNotExist"}]}, True),
        ({"matchLabels": {"app": "w"}, "matchExpressions": [{"key": "tier", "operator": "Exists"}]}, False),
    ],
)
def test_selectors(selector, matches):
    assert selects(selector, {"metadata": {"labels": {"app": "w"}}}) == matches


@given(st.integers(17, 40), st.integers(1, 10), st.integers(10, 60), st.integers(0, 20))
def test_a_range_holds_every_patch_of_its_minor_releases(start, length, minor, patch):
    inside = server_release(f"v1.{minor}.{patch}-eks-1552ad0") in release_range(f">=1.{start},<1.{start + length}")
    assert inside == (start <= minor < start + length)


@pytest.mark.parametrize("text", ["", "1.33", "=>1.33", "<=1.32", ">1.32", "==1.32", ">=1.33,<1.21", ">=4.6", "<1"])
def test_ranges_that_are_wrong_or_unclear(text):
    with pytest.raises(BadInput):
        release_range(text)


def test_a_vendors_suffix_is_no_part_of_the_release():
    assert server_release("v1.34.3+k3s1") == Version("1.34.3")


def test_the_override_agrees_with_the_report():
    assert overridden("249Mi") == {
        "limits": {"cpu": "486m", "memory": "249Mi"},
        "requests": {"cpu": "29m", "memory": "149Mi"},
    }
