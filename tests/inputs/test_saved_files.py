"""Files as people really save them give the same verdict as a clean one: a pass, and a failure when a figure is wrong."""

import json

import pytest

CLEAN = """\
Feature: Quota
  Scenario: NAME
    Given a quota "q" with:
      | resource | hard |
      | pods     | 2    |
    When I create:
      '''
      apiVersion: v1
      kind: Pod
      metadata: {name: p}
      spec: {containers: [{name: app, image: i}]}
      '''
    Then the request is accepted
    And quota "q" shows:
      | resource | used |
      | pods     | USED |
""".replace("'''", '"""')
POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "p"},
    "spec": {"containers": [{"name": "a", "image": "i"}]},
}
EXPORTED = """\
apiVersion: v1
kind: Pod
metadata:
  creationTimestamp: 2024-05-01T10:00:00Z
  name: p
  namespace: shop
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: gone, uid: "1"}]
  resourceVersion: "991"
  uid: 5c1f
spec: {containers: [{name: app, image: i}], nodeName: worker-3}
status: {phase: Running}
"""


def with_yaml(text):
    before, _, after = CLEAN.split('"""')
    return f'{before}"""\n{text}\n"""{after}'


def translated():
    words = {"Feature": "Fonctionnalité", "Scenario": "Scénario", "Given": "Soit", "When": "Quand", "Then": "Alors"}
    text = "# language: fr\n" + CLEAN.replace("And ", "Et ")
    for english, french in words.items():
        text = text.replace(english, french)
    return text


FORMS = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace("  ", "\t"),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
    "no last newline": CLEAN.rstrip(),
    "accents é 配额": CLEAN,
    "french": translated(),
    "other case": CLEAN.replace("resource", "Resource").replace("hard", "HARD").replace("kind: Pod", "kind: pod"),
    "other order": CLEAN.replace("resource | used", "used | resource").replace("pods     | USED", "USED | pods"),
    "odd spaces": CLEAN.replace("a quota", "a  quota").replace("is accepted", "is\u00a0accepted"),
    "from a web page": CLEAN.replace("  ", "\u00a0 ").replace(": ", ":\u00a0").replace("Then ", "Then\u00a0"),
    "exported": with_yaml(EXPORTED),
    "yaml in tabs": with_yaml(EXPORTED.replace("  ", "\t")),
    "json": with_yaml(json.dumps(POD, indent="\t")),
    "list": with_yaml(json.dumps({"apiVersion": "v1", "kind": "List", "items": [POD]})),
    "document marks": with_yaml(f"---\n{json.dumps(POD)}\n---\n"),
    "beside": 'When I create the objects in "my pod.yaml"'.join([CLEAN.split("When")[0], CLEAN.split('"""')[2]]),
}


@pytest.fixture(scope="module")
def verdicts(module_cli, kubeconfig):
    module_cli.write("my features/my pod.yaml", "\ufeff" + EXPORTED.replace("\n", "\r\n"))
    for name, text in FORMS.items():
        module_cli.write(f"my features/{name}.feature", text.replace("NAME", name).replace("USED", "1"))
        wrong = text.replace("NAME", f"wrong {name}").replace("USED", "2")
        module_cli.write(f"my features/wrong {name}.feature", wrong)
    arguments = ["--kubeconfig", kubeconfig, "--timeout", "1", "--jobs", "3", "--no-html"]
    return module_cli("run", "my features", *arguments).verdicts


@pytest.mark.parametrize("name", FORMS)
def test_form(verdicts, name):
    assert (verdicts[name], verdicts[f"wrong {name}"]) == ("passed", "failed")
