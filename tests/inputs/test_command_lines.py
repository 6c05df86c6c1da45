"""A kubectl line is read as kubectl reads it, and is refused if it could leave the project or show a credential."""

import os
import re
import subprocess

import pytest

from quotaspec.clusters import packages
from quotaspec.inputs.command_lines import READING, WRITING, read_command
from quotaspec.model.errors import BadInput
from quotaspec.model.releases import DEFAULT

REFUSED = """
rm -r x
kubectl config view
kubectl -n other get pods
kubectl get pods -n other
kubectl get pods -nother
kubectl get pods --all_namespaces
kubectl get pods -A
kubectl get pods --context=other
kubectl get pods --user=admin
kubectl get pods -v=9
kubectl get pods --watch
kubectl get --raw /api
kubectl get pods | head
kubectl get pods -o go-template-file=x
kubectl create -f x.yaml
kubectl create --save-config configmap x
kubectl set subject rolebinding/a --group=g -- clusterrolebinding/b
kubectl expose deployment web --overrides={}
kubectl create token default
kubectl create secret generic s --from-file=x
kubectl create secret generic s --dry-run=client -o yaml
kubectl get Secrets -o yaml
kubectl get secrets.v1. --output json
kubectl get secret s -o=jsonpath={.data}
kubectl get secret s --template {{.data}}
kubectl get pods,secret/x -ojson
kubectl get pod/p secret/x- -ojson
kubectl get -o yaml secrets
kubectl get -o name -o yaml secrets
kubectl label secret s a=b -o yaml
kubectl annotate secret s --list
kubectl patch secret s -p {}
oc get imagestream s --subresource=secrets -o yaml
""".strip().splitlines()
TARGETS = {
    "kubectl get secrets -o name": ["secrets"],
    "kubectl describe secret/s": ["secret/s"],
    "kubectl delete --wait --grace-period 0 pod p": ["pod"],
    "kubectl delete pod/p clusterrole/a=b clusterrole/c-": ["pod/p", "clusterrole/a=b", "clusterrole/c-"],
    "kubectl label pod/p example.com/a=b example.com/c-": ["pod/p"],
    "kubectl set image deploy/web app=example.invalid/none": ["deploy/web"],
    "kubectl set selector svc/web example.com/a=b": ["svc/web"],
    "kubectl rollout status deploy/web --watch=false": ["deploy/web"],
    "kubectl create job once --from=cronjob/nightly": [],
    "kubectl create deployment web -r 3 --image i -- sleep --help": [],
    "kubectl create rolebinding b --clusterrole view --user alice": [],
    "kubectl run p --image i --overrides {}": [],
}
NEED_NO_VALUE = ("cascade", "dry-run", "validate")  # their help shows one, but kubectl takes it only after =


@pytest.mark.parametrize("line", REFUSED)
def test_refused(line):
    with pytest.raises(BadInput):
        read_command(line)


@pytest.mark.parametrize("line", TARGETS)
def test_every_word_that_names_a_kind_is_found(line):
    command = read_command(line)
    assert [command.words[at] for at in command.targets] == TARGETS[line]


def test_a_command_is_split_into_words_and_nothing_is_expanded():
    assert read_command("oc label pod p 'a=$(id) b'").words == ("oc", "label", "pod", "p", "a=$(id) b")


def flags_in_help(*words):
    command = [packages.control_plane(DEFAULT) / "kubectl", *words, "--help"]
    text = subprocess.check_output(command, env={"KUBECONFIG": os.devnull, "KUBERC": "off"}, text=True)
    for short, name, default in re.findall(r"^    (?:(-\w), )?--([\w-]+)=(.*):$", text, re.MULTILINE):
        for flag in filter(None, (short, f"--{name}")):
            yield " ".join(words), flag, default not in ("true", "false") and name not in NEED_NO_VALUE
    for subcommand in re.findall(r"^  (\S+)", text.partition("Available Commands:")[2].split("\n\n")[0], re.MULTILINE):
        yield from flags_in_help(*words, subcommand)


def test_a_flag_takes_the_next_word_exactly_if_it_does_for_kubectl():
    compared = 0
    for words, flag, takes_value in (each for verb in (*READING, *WRITING) for each in flags_in_help(verb)):
        try:
            command = read_command(f"kubectl {words} {flag} next")
        except BadInput:
            continue
        compared += 1
        assert ("next" not in [command.words[at] for at in command.operands]) == takes_value, (words, flag)
    print(f"compared {compared} flags")
    assert compared > 400
