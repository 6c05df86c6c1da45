"""Tables, YAML, commands and tags, as users write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quotaspec.inputs.manifests import read_fields, read_objects
from quotaspec.inputs.tags import Tags
from quotaspec.model.errors import BadInput
from quotaspec.steps.tables import Usage

read_usage = Usage.__metadata__[0].read
FIGURES = st.from_regex(r"[0-9]{1,4}(m|Mi|Gi)?", fullmatch=True)


@given(
    st.dictionaries(st.from_regex(r"[a-z./]{1,12}", fullmatch=True), st.tuples(FIGURES, FIGURES), min_size=1),
    st.permutations(range(3)),
    st.sampled_from([str.lower, str.upper, str.title]),
)
def test_a_table_reads_the_same_in_any_column_order_and_header_case(usage, order, case):
    rows = [list(map(case, ["resource", "used", "hard"])), *([key, *cells] for key, cells in usage.items()), [""] * 3]
    table = read_usage([[row[column] for column in order] for row in rows])
    assert table == {key: {"used": used, "hard": hard} for key, (used, hard) in usage.items()}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a: " + "[" * 100_000, "nested more than"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nested more than"),
        ("a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40)), "expands to"),
        ("a: &a [*a]", "names no anchor"),
        ("a: 1\na: 2", "given twice"),
        ("a: !!python/object/apply:os.getcwd []", "has no meaning"),
        ("a: {{ value }}", "must be plain text"),
        ("a:\n  b:\n\tc: 1", "not tabs"),
        ("# nothing", "empty"),
        ("{}", "empty"),
    ],
)
def test_yaml_that_is_refused(text, words):
    with pytest.raises(BadInput, match=words):
        read_fields(text)


def test_yaml_gives_only_what_json_can_hold():
    fields = read_fields("base: &base {at: 2024-01-02T03:04:05Z}\ncopy: {<<: *base, 80: on}")
    assert fields["copy"] == {"at": "2024-01-02T03:04:05Z", "80": True}


def test_only_an_exported_object_loses_what_the_server_gave_it():
    text = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop%s}, spec: {nodeName: one}}"
    exported, written = (read_objects(text % uid)[0] for uid in (", uid: '1'", ""))
    assert exported["metadata"] == written["metadata"] == {"name": "p", "namespace": "shop"}
    assert (exported["spec"], written["spec"]) == ({}, {"nodeName": "one"})


def test_users_own_tags_are_allowed():
    tags = Tags.read(["nightly", "team:storage", "jira:OPS-1", "bug", "bug:OPS-7", "bug:rhbz-1", "flow", "broken"])
    assert tags.bugs == {"OPS-7": None, "rhbz-1": "https://bugzilla.redhat.com/show_bug.cgi?id=1"}
