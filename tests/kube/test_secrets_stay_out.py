"""No value of a Secret and no credential reaches an output, and no client key stays on disk."""

import base64
import json
import signal

import pytest
from support.cli import LINGERING, feature, until
from support.proxy import spoiling_proxy

from quotaspec.kube import kubeconfig as kubeconfigs
from quotaspec.kube.redaction import Redactor

LONG = "LEAK-start of a long value, which pytest cuts short in the middle, LEAK-end"
SECRET = f"""
    Given these objects:
      ```
      {{apiVersion: v1, kind: Secret, metadata: {{name: s}}, stringData: {{pin: LEAK, long: "{LONG}", odd: "LEAK é'LEAK"}}}}
      ```
"""
SCENARIOS = {
    "a misspelt field beside a value of many lines": """
        Given a secret "s"
        When I patch secret "s" with:
          ```
          imutable: true
          stringData:
            config: |
              user: admin
              password: LEAKMMMM-multi
          ```
        Then the request is accepted
    """,
    "a literal, then a patch of the wrong type": """
        Given I run "kubectl create secret generic s --from-literal=password=LEAKAAAA-literal --from-literal pin=LEAK"
        When I patch secret "s" with:
          ```
          metadata: {labels: {version: 2}}
          ```
        Then the request is accepted
    """,
    "a quoted literal": """
        When I run "kubectl create secret generic s --from-literal 'password=LEAKKKKK two LEAKLLLL'"
        Then the command prints "created"
    """,
    "stringdata in the wrong case": """
        When I create:
          ```
          {apiVersion: v1, kind: Secret, metadata: {name: s}, stringdata: {password: LEAKNNNN-misspelt}}
          ```
        Then the request is accepted
    """,
    "@before:1.10 skipped": f"""{SECRET}
        When I run "kubectl create secret docker-registry r --docker-username=me --docker-password LEAK-docker"
        Then the command prints "created"
    """,
    "described": f'{SECRET}When I run "kubectl describe secrets"\nThen the command prints "nothing like it"',
    "compared": f'{SECRET}Then secret "s" has:\n```\ndata: {{pin: TEVBSy1vdGhlcg==}}\n```',
    "attached": f"{SECRET}Then the team attaches it",
    "asserted short": f'{SECRET}Then the team finds "pin" changed',
    "asserted long": f'{SECRET}Then the team finds "long" changed',
    "asserted odd": f'{SECRET}Then the team finds "odd" changed',
    "asserted whole": f"{SECRET}Then the team finds it empty",
    "raised": f"{SECRET}Then the team reads it as a number",
    "printed": f"{SECRET}Then the team prints it",
    "cleaned up": f"{SECRET}Then the team fails to clean it up",
}
VERDICTS = ["broken", "failed", "passed", "broken", "skipped", "failed", "failed", "passed"]
VERDICTS += ["failed", "failed", "failed", "failed", "broken", "failed", "passed"]
TEAM_STEPS = """
import base64, json, logging
import allure
from quotaspec.steps import then

pytest_plugins = ["quotaspec.fixtures.plugin"]

def values(project):
    return {key: base64.b64decode(value).decode() for key, value in project.get("secret", "s")["data"].items()}

@then("the team attaches it")
def attaches(project):
    with allure.step(f"Using {values(project)['long']}"):
        allure.attach(json.dumps(project.get("secret", "s")), name="secret")
        allure.attach(json.dumps(values(project)).encode(), name="values")

@then('the team finds "{key}" changed')
def changed(project, key):
    assert values(project)[key] == "new"

@then("the team finds it empty")
def empty(project):
    assert project.get("secret", "s")["data"] == {}

@then("the team reads it as a number")
def number(project):
    int(values(project)["odd"].encode())

@then("the team prints it")
def prints(project):
    print(values(project))
    logging.warning(values(project))
    assert False

@then("the team fails to clean it up")
def cleans(project):
    held = values(project)
    yield
    raise ValueError(held)
"""


def leaks(done, *credentials):
    texts = {"terminal": done.output} | {path.name: path.read_text() for path in done.out.rglob("*.*")}
    marks = ("LEAK", "TEVBS", "'TEV", "xFQUs", "MRUFL", *credentials)  # and as base64, at any offset
    return [
        f"{name}: {line}" for name, text in texts.items() for line in text.splitlines() if any(map(line.count, marks))
    ]


@pytest.mark.parametrize("runner", ["quotaspec", "pytest"])
def test_no_output_holds_a_secret_or_the_token(cli, shared_keeper, kubeconfig, runner):
    real = kubeconfigs.read(shared_keeper.folder / "kubeconfig", None)
    kubeconfigs.write(cli.folder / "config", real.cluster, {"tokenFile": "token"})
    cli.write("token", f"{real.user['token']}\n")
    cli.write("conftest.py", TEAM_STEPS)
    cli.write("a.feature", feature(SCENARIOS))
    cli.env["PATH"] = f"{shared_keeper.handle().programs}:{cli.env['PATH']}"
    if runner == "pytest":
        own = ["--showlocals", "-rA", "--junitxml=reports/out/pytest.xml", "-o", "junit_logging=all"]
        done = cli("a.feature", "--kubeconfig", "config", "--timeout", "1", "--no-html", *own, module="pytest")
    else:
        done = cli("run", "a.feature", "--kubeconfig", "config", "--timeout", "1", "--no-html", "--jobs", "2")
    assert [done.verdicts[title.removeprefix("@before:1.10 ")] for title in SCENARIOS] == VERDICTS
    assert not leaks(done, real.user["token"])


@pytest.mark.parametrize("command", ["run", "sweep"])
def test_a_token_that_cannot_be_sent_is_not_shown(cli, shared_keeper, kubeconfig, command):
    real = kubeconfigs.read(shared_keeper.folder / "kubeconfig", None)
    kubeconfigs.write(cli.folder / "config", real.cluster, {"tokenFile": cli.write("token", "LEAK\nLEAK\n").name})
    cli.write("a.feature", feature({"a": LINGERING}))
    done = cli(command, *(["a.feature"] if command == "run" else []), "--kubeconfig", "config")
    assert (done.status, "line break" in done.output, leaks(done)) == (2, True, [])


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGHUP], ids=lambda each: each.name)
def test_no_client_key_is_on_disk_during_a_run_or_after_it(cli, api, shared_keeper, kubeconfig, ending):
    def files_with_a_key():
        return [path for path in cli.folder.rglob("*") if path.is_file() and b"PRIVATE KEY" in path.read_bytes()]

    cli.env["TMPDIR"] = cli.env["XDG_RUNTIME_DIR"] = str(cli.write("tmp/empty", "").parent)
    name, config = f"until-{ending.name.lower()}", cli.folder / "config"
    steps = f'Given a quota "{name}" of pods=1\nThen quota "{name}" keeps showing for 120 seconds:\n| resource | used |\n| pods | 0 |'
    cli.write("a.feature", feature({"a": steps}))
    with spoiling_proxy(shared_keeper.folder / "kubeconfig", config, lambda *request: None, client_certificate=True):
        assert b"PRIVATE KEY" in base64.b64decode(json.loads(config.read_text())["users"][0]["user"]["client-key-data"])
        run = cli.start("run", "a.feature", "--kubeconfig", config, "--no-html")
        until(lambda: api.items("/api/v1/resourcequotas", {"fieldSelector": f"metadata.name={name}"}))
        assert not files_with_a_key()
        run.send_signal(ending)
        cli.finish(run)
    assert not files_with_a_key()


def test_the_projects_name_is_shown_although_a_token_secret_holds_it():
    namespace, redactor = "qs-0123abcd-4567cdef", Redactor()
    redactor.remember(base64.b64encode(namespace.encode()).decode())
    message = f"POST /api/v1/namespaces/{namespace}/pods got 403 ... in '{namespace}'"
    assert redactor.text(message) == message


def test_a_short_value_goes_only_where_it_is_a_whole_word():
    redactor = Redactor()
    redactor.remember("4711")
    assert redactor.text("pin=4711, not 147110 or pod-4711") == "pin=[withheld], not 147110 or pod-4711"
