"""Reading and writing kubeconfig files. Only a file that is named is ever read."""

import json
import logging
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml

from quotaspec.inputs.manifests import read_text
from quotaspec.model.errors import BadInput, NoCluster
from quotaspec.model.fields import Json, dig


def write(path: Path, cluster: Json, user: Json) -> None:
    config = {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "quotaspec", "cluster": cluster}],
        "users": [{"name": "quotaspec", "user": user}],
        "contexts": [{"name": "quotaspec", "context": {"cluster": "quotaspec", "user": "quotaspec"}}],
        "current-context": "quotaspec",
    }
    path.touch(mode=0o600)
    path.write_text(json.dumps(config))


def load(path: Path, context: str | None) -> tuple[Any, list[tuple[str, str]]]:
    """The client library's configuration, and the headers for the user that the file says to act as."""
    # Imported here because it is slow, and a cluster can be starting meanwhile.
    from kubernetes.client import Configuration
    from kubernetes.config.kube_config import KubeConfigLoader

    try:
        config = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:  # its text quotes the file, which holds credentials
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise BadInput(f"{path}:{line}: this kubeconfig is not valid YAML") from None
    context = context or dig(config, "current-context")
    contexts = _by_name(config, "context")
    if context not in contexts:
        known = ", ".join(contexts) or "none"
        raise BadInput(f'{path} has no context "{context or ""}": choose one with --context (it has: {known})')
    user = _by_name(config, "user").get(dig(contexts[context], "user")) or {}

    configuration = Configuration()
    logging.disable(logging.ERROR)  # the library logs a failing plugin's output, which may hold credentials
    try:
        loader = KubeConfigLoader({"current-context": context, **config}, context, config_base_path=str(path.parent))
        loader.load_and_set(configuration)
    except Exception as error:
        raise BadInput(f'{path}: context "{context}" is incomplete or names a missing file ({_cause(error)})') from None
    finally:
        logging.disable(logging.NOTSET)
    if "exec" in user and not (configuration.api_key or configuration.cert_file):
        raise NoCluster(f'the credential plugin "{dig(user, "exec", "command")}" of {path} failed: run it to see why')
    if urlsplit(configuration.host).hostname in ("127.0.0.1", "localhost", "::1"):
        configuration.proxy = dig(_by_name(config, "cluster").get(contexts[context]["cluster"]), "proxy-url")
    configuration.connection_pool_maxsize = 8
    acting_as = [("Impersonate-User", user["as"])] if user.get("as") else []
    return configuration, acting_as + [("Impersonate-Group", group) for group in user.get("as-groups") or []]


def _by_name(config: Any, entry: str) -> dict[str, Any]:
    return {str(dig(item, "name")): dig(item, entry) for item in dig(config, f"{entry}s") or []}


def _cause(error: Exception) -> str:
    return str(error) if str(error).startswith(("File does not exist", "Invalid kube-config")) else type(error).__name__
