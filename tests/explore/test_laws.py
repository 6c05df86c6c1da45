"""Each law fires on a real cluster that breaks it, and not on its nearest sound sequence."""

import contextlib
import itertools

import pytest

from quotaspec.explore import feature_files, sequences
from quotaspec.explore.laws import Law, Referee, Violation
from quotaspec.explore.operations import WORDS, Action, Operation, as_written
from quotaspec.explore.playground import Move, Playground, provide_classes
from quotaspec.explore.quota_feed import QuotaFeed
from quotaspec.explore.shrinking import _simpler, shrink
from quotaspec.inputs.options import Options
from quotaspec.model.answer import Answer
from quotaspec.session.run import Run


@contextlib.contextmanager
def grounds(**options):
    run = Run(Options(cluster="local", **options))
    with contextlib.closing(run.pool):
        run.connect()
        provide_classes(run.main)
        if options.get("fault"):  # as a run's first look would find, after waiting in vain
            (run.pool.folder / f"unenforced-{'quota' if 'quota' in options['fault'] else 'limits'}").touch()
        with contextlib.closing(QuotaFeed(run.main.api)) as feed:
            yield run.main, lambda: Playground(run.main, feed)


@pytest.fixture(scope="module")
def healthy():
    with grounds() as both:
        yield both


def play(new_ground, operations):
    return list(Referee(new_ground()).play(operations))


def quota(**hard):
    return Operation(Action.CREATE, "resourcequotas", "q", {"spec": {"hard": hard}})


def limits(**entry):
    return Operation(Action.CREATE, "limitranges", "limits", {"spec": {"limits": [{"type": "Container", **entry}]}})


def pod(name="a", **resources):
    return Operation(Action.CREATE, "pods", name, {"spec": {"containers": [{"name": "app", "resources": resources}]}})


def resize(**resources):
    return Operation(Action.RESIZE, "pods", "a", {"spec": {"containers": [{"name": "app", "resources": resources}]}})


def service(dry_run=False, **port):
    return Operation(
        Action.CREATE, "services", "s", {"spec": {"type": "NodePort", "ports": [{"port": 80, **port}]}}, dry_run
    )


DEADLINE = Operation(Action.DEADLINE, "pods", "a", {"spec": {"activeDeadlineSeconds": 600}})
SMALL, LARGE = {"cpu": "100m"}, {"cpu": "900m"}
MEMORY = {"memory": "64Mi"}
# The fault, a sequence that breaks the law, and one beside it that does not.
CASES = {
    "recount/pod-resize/high": (None, [quota(cpu="9"), pod(requests=LARGE), resize(requests=SMALL)], [quota(cpu="9"), pod(requests=SMALL), resize(requests=LARGE)]),
    "free-refusal/name-taken": (None, [quota(pods="9"), pod(), pod()], [quota(pods="1"), pod(), pod("b")]),
    "harmless-edit/pod-deadline/must-specify": (None, [pod(), quota(cpu="1"), DEADLINE], [pod(requests=SMALL), quota(cpu="500m"), DEADLINE, resize(requests=LARGE)]),
    "narrow-edit/pod-resize": (None, [pod(requests=SMALL), limits(defaultRequest=MEMORY), resize(requests=LARGE)], [limits(defaultRequest=MEMORY), pod(requests=SMALL), resize(requests=LARGE)]),
    "true-dry-run/service/invalid": (None, [service(True, nodePort=1), service(nodePort=1)], [service(True), service()]),
    "hard-limit/pod-create": ("quota-admission-off", [quota(pods="1"), pod(), pod("b")], [pod(), pod("b"), quota(pods="1")]),
    "in-range/pod-create/max": ("limit-ranger-off", [limits(max=SMALL), pod(limits=LARGE)], [pod(limits=LARGE), limits(max=SMALL), DEADLINE]),
}  # fmt: skip


def test_every_law_has_a_case():
    assert {cause.partition("/")[0] for cause in CASES} == set(Law)


@pytest.mark.parametrize("fault", dict.fromkeys(fault for fault, _, _ in CASES.values()))
def test_each_law_fires_and_its_file_states_what_should_happen(healthy, cli, fault):
    cases = {cause: case[1:] for cause, case in CASES.items() if case[0] == fault}
    with grounds(fault=fault) if fault else contextlib.nullcontext(healthy) as (_, new_ground):
        for number, (cause, (breaking, sound)) in enumerate(cases.items()):
            assert play(new_ground, sound) == []
            [violation] = [each for each in play(new_ground, breaking) if each.cause == cause]
            cli.write(f"{number}.feature", feature_files.feature_file(violation, "Made by a test."))
    done = cli(
        "run", ".", "--kubeconfig", healthy[0].handle.kubeconfig, "--timeout", "10" if fault else "2", "--no-html"
    )
    if fault:  # with no fault the same file passes, so it is the cluster that it finds wrong
        assert done.status == 0
        return
    results = done.results
    last_steps = [(cli.folder / each["file"]).read_text().rpartition("\n    Then ")[2] for each in results.values()]
    assert [each["verdict"] for each in results.values()] == ["failed"] * len(cases)
    assert all(each["step"].partition(" ")[2] in last for each, last in zip(results.values(), last_steps, strict=True))


def test_a_long_sequence_is_cut_down_to_what_matters(healthy):
    noise = [pod("b", requests=SMALL | MEMORY), limits(min={"cpu": "1m"}), service(), pod("c", requests=LARGE)]
    sized = pod(requests=MEMORY, limits=MEMORY)
    cause = "harmless-edit/pod-deadline/must-specify"

    def replay(operations):
        return next((each for each in play(healthy[1], operations) if each.cause == cause), None)

    small = shrink(replay([sized, *noise[:2], quota(cpu="9", pods="9"), *noise[2:], DEADLINE]), replay)
    assert [f"{step.keyword} {step.text}" for step in feature_files.steps_of(small)] == [
        'Given a pod "a" with no resources',
        'Given a quota "q" of cpu=9',
        'When I set the deadline of pod "a" to 600 seconds',
        "Then the request is accepted",
    ]


def test_the_sentences_do_just_what_the_operations_did(healthy, cli):
    """Seeded sequences, up to the first law that they break, end in the usage that the search saw."""
    cluster, new_ground = healthy
    for number in range(24):
        referee = Referee(ground := new_ground())
        drawn = itertools.islice(sequences.sequence(7, number, WORDS, ground.objects), 14)
        if next(referee.play(drawn), None) is None and (used := ground.usage("q")) and "resourcequotas" not in used:
            expected = ("q", {as_written(key): amount for key, amount in used.items()})
            story = Violation(Law.RECOUNT, f"sequence-{number}", "nothing wrong", tuple(referee.moves), expected)
            cli.write(f"{number}.feature", feature_files.feature_file(story, "Made by a test."))
    done = cli("run", ".", "--kubeconfig", cluster.handle.kubeconfig, "--no-html")
    assert (done.status, set(done.verdicts.values()), len(done.verdicts) > 10) == (0, {"passed"}, True)


def test_whatever_the_shrinker_makes_of_an_operation_can_be_sent_and_worded(healthy):
    _, new_ground = healthy
    drawn = []
    for number in range(200):  # with no objects, every operation is a creation
        drawn += itertools.islice(sequences.sequence(7, number, WORDS, {}), 6)
    simpler = [each for operation in drawn for each in _simpler(operation)]
    accepted = Answer("POST", "", None, 201, {})
    for each in simpler:
        assert (
            feature_files.steps_of(Violation(Law.HARD_LIMIT, "", "", (Move(each, {}, accepted),)))[-1].keyword == "Then"
        )
    bound = [each for each in simpler if each.action is Action.BIND][:6]
    assert [new_ground().send(each).answer.status in (201, 422) for each in bound] == [True] * 6


@pytest.mark.parametrize("mends", [False, True])
def test_usage_that_one_operation_left_wrong_is_not_blamed_on_the_next(healthy, mends):
    referee = Referee(healthy[1](), mends=mends)
    operations = [
        quota(cpu="9"),
        pod(requests=LARGE),
        resize(requests=SMALL),
        pod("b", requests=SMALL),
        pod(requests=SMALL),
    ]
    causes = [each.cause for each in referee.play(operations)]
    assert causes == ["recount/pod-resize/high", *(["free-refusal/name-taken"] if mends else [])]
    assert [move.operation.action for move in referee.moves].count(Action.HARD) == (2 if mends else 0)
