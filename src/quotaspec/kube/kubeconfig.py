"""Reading and writing kubeconfig files. Only a file that is named is ever read."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from quotaspec.inputs.documents import read_documents
from quotaspec.inputs.files import read_yaml
from quotaspec.model.errors import BadInput
from quotaspec.model.fields import Json, dig, maps_in


@dataclass(frozen=True)
class Context:
    """One context of a kubeconfig."""

    path: Path
    name: str
    cluster: Json
    user: Json
    namespace: str = "default"

    def __repr__(self) -> str:
        return f'context "{self.name}" of {self.path}'  # never the user's entry, which holds credentials

    @property
    def server(self) -> str:
        """The server's address. kubectl takes one with no scheme."""
        server = str(self.cluster["server"]).rstrip("/")
        secure = any(key.startswith(("certificate-authority", "insecure")) for key in self.cluster)
        return server if "://" in server else f"{'https' if secure else 'http'}://{server}"

    @property
    def address(self) -> str:
        """The server's host, port and path, without any password."""
        parts = urlsplit(self.server)
        return parts.netloc.rpartition("@")[2] + parts.path


def write(path: Path, cluster: Json, user: Json) -> None:
    path.touch(mode=0o600)
    path.write_text(json.dumps(single_context(cluster, user)))


def single_context(cluster: Json, user: Json) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "quotaspec", "cluster": cluster}],
        "users": [{"name": "quotaspec", "user": user}],
        "contexts": [{"name": "quotaspec", "context": {"cluster": "quotaspec", "user": "quotaspec"}}],
        "current-context": "quotaspec",
    }


def read(path: Path, name: str | None) -> Context:
    text = read_yaml(path)
    try:
        config = next((document.value for document in read_documents(text, rendered=True)), None)
    except BadInput as error:  # its text may quote the file, which holds credentials
        raise BadInput(f"{path}:{error.line or 1}: this kubeconfig is not valid YAML") from None
    name = str(name or dig(config, "current-context") or "")
    contexts = _by_name(config, "context")
    if name not in contexts:
        raise BadInput(
            f'{path} has no context "{name}": choose one with --context (it has: {", ".join(contexts) or "none"})'
        )
    cluster = _by_name(config, "cluster").get(str(contexts[name].get("cluster")), {})
    if not cluster.get("server"):
        raise BadInput(f'{path}: context "{name}" names no cluster that has a server')
    user = _by_name(config, "user").get(str(contexts[name].get("user")), {})
    return Context(path, name, cluster, user, str(contexts[name].get("namespace", "default")))


def _by_name(config: Any, entry: str) -> dict[str, Json]:
    """Fields that are empty are left out, as kubectl takes them to be."""
    items = dig(config, f"{entry}s")
    return {
        str(dig(item, "name")): {key: value for key, value in next(maps_in(dig(item, entry)), {}).items() if value}
        for item in (items if isinstance(items, list) else ())
    }
