"""The reference scenario as a user of pytest-kubernetes would write it. speed.py runs this."""

import os
import uuid

import pytest


@pytest.mark.k8s(keep=True)
@pytest.mark.parametrize("round_", range(int(os.environ.get("ROUNDS", "1"))))
def test_reference(k8s, round_):
    namespace = f"other-{uuid.uuid4().hex[:8]}"

    def kubectl(command: str) -> None:
        k8s.kubectl([*command.split(), "-n", namespace], as_dict=False)

    def await_usage(count: int) -> None:
        k8s.wait("quota/q", f"jsonpath={{.status.used.secrets}}={count}", namespace=namespace)

    kubectl(f"create namespace {namespace}")
    kubectl("create quota q --hard=secrets=1")
    await_usage(0)
    kubectl("create secret generic first")
    await_usage(1)
    with pytest.raises(RuntimeError, match="exceeded quota"):
        kubectl("create secret generic second")
    kubectl("delete secret first")
    await_usage(0)
