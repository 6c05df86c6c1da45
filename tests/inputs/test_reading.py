"""Tables, YAML, commands and tags, as users write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quotaspec.inputs.manifests import read_fields, read_objects
from quotaspec.inputs.tags import Tags
from quotaspec.model.errors import BadInput
from quotaspec.scenario.commands import read_command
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
        ("a: &a [*a]", "expands to"),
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


def test_only_an_exported_object_loses_its_namespace():
    text = "{apiVersion: v1, kind: Pod, metadata: {name: p, namespace: shop%s}}"
    assert read_objects(text % ", uid: '1'")[0]["metadata"] == {"name": "p"}
    assert read_objects(text % "")[0]["metadata"]["namespace"] == "shop"


@pytest.mark.parametrize(
    "command",
    [
        "rm -r x",
        "kubectl config view",
        "kubectl -n other get pods",
        "kubectl get pods -n other",
        "kubectl get pods -nother",
        "kubectl get pods --all_namespaces",
        "kubectl get pods -A",
        "kubectl get pods --context=other",
        "kubectl get pods -v=9",
        "kubectl get --raw /api",
        "kubectl get pods | head",
        "kubectl get pods -o go-template-file=x",
        "kubectl create -f x.yaml",
        "kubectl create token default",
        "kubectl create secret generic s --from-file=x",
        "kubectl get Secrets -o yaml",
        "kubectl get pods,secret/x -ojson",
    ],
)
def test_commands_that_could_leave_the_project_or_show_a_credential(command):
    with pytest.raises(BadInput):
        read_command(command)


def test_a_command_is_split_into_words_and_nothing_is_expanded():
    assert read_command("oc label pod p 'a=$(id) b'") == ["oc", "label", "pod", "p", "a=$(id) b"]


def test_users_own_tags_are_allowed():
    tags = Tags.read(["nightly", "team:storage", "jira:OPS-1", "bug", "bug:OPS-7", "bug:rhbz-1", "flow", "broken"])
    assert tags.bugs == {"OPS-7": None, "rhbz-1": "https://bugzilla.redhat.com/show_bug.cgi?id=1"}
