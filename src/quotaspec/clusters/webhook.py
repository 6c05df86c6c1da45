"""The admission webhook of a throwaway cluster: the resource override, and the fault if there is one."""

import base64
import copy
import json
import socketserver
import ssl
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple

import trustme

from quotaspec.kube.api import Api
from quotaspec.kube.patience import attempts
from quotaspec.model import labels
from quotaspec.model.faults import FAULTS, Review
from quotaspec.model.fields import Json
from quotaspec.model.override import override

_CONFIGURATIONS = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations"
_PONG = "the quotaspec webhook is in place"
_REVIEWS: dict[str, Review] = {
    "override": override,
    "ping": lambda request: _PONG,
    **{name: fault.review for name, fault in FAULTS.items()},
}
_SCENARIOS_ONLY = {
    "matchExpressions": [
        {"key": labels.SCENARIO, "operator": "Exists"},
        {"key": labels.CANARY, "operator": "DoesNotExist"},
    ]
}


class Address(NamedTuple):
    listen_on: str
    called_as: str  # by the API server


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = review.pop("request")
        before = copy.deepcopy(request["object"])
        refusal = _REVIEWS[self.path.partition("?")[0].strip("/")](request)
        response = {"uid": request["uid"], "allowed": not refusal}
        changed = {key: value for key, value in request["object"].items() if value != before.get(key)}
        if refusal:
            response["status"] = {"code": 403, "message": refusal}
        elif changed:
            patch = [{"op": "add", "path": f"/{key}", "value": value} for key, value in changed.items()]
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        body = json.dumps({**review, "response": response}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Keep the keeper's log for errors."""


class _Listener(socketserver.ThreadingTCPServer):
    """Not an HTTPServer, which looks up its own name as it binds: that can take seconds."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, address: Address) -> None:
        super().__init__((address.listen_on, 0), _Handler)
        authority = trustme.CA()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(address.called_as).configure_cert(context)
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.port: int = self.socket.getsockname()[1]
        self._url = f"https://{address.called_as}:{self.port}"
        self._authority = base64.b64encode(authority.cert_pem.bytes()).decode()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def hook(self, name: str, operations: tuple[str, ...], resources: tuple[str, ...], **more: object) -> Json:
        rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": operations, "resources": resources}
        return {
            "name": f"{name}.quotaspec.io",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "rules": [{**rule, "scope": "Namespaced"}],
            "clientConfig": {"url": f"{self._url}/{name}", "caBundle": self._authority},
            **more,
        }


def install(api: Api, addresses: list[Address], fault: str | None) -> str | None:
    """Serve the webhook from this process, at the first address that the cluster can reach. Else returns why not."""
    problems = []
    for address in addresses:
        listener = _Listener(address)
        problem = _register(api, listener, fault)
        if not problem:
            return None
        problems.append(problem)
        listener.shutdown()
        listener.server_close()
    return "; ".join(problems) or "no address of this machine leads to the cluster"


def _register(api: Api, listener: _Listener, fault: str | None) -> str | None:
    ping = {"quotaspec.io/ping": str(listener.port)}  # so that the hook of an address tried before does not answer
    opted_in = {"matchLabels": {labels.OVERRIDE_OPT_IN: "true"}}
    hooks = [
        listener.hook("override", ("CREATE",), ("pods",), namespaceSelector=opted_in),
        listener.hook("ping", ("CREATE",), ("configmaps",), objectSelector={"matchLabels": ping}, timeoutSeconds=4),
    ]
    if fault and FAULTS[fault].resources:
        operations, resources = FAULTS[fault].operations, FAULTS[fault].resources
        hooks.append(listener.hook(fault, operations, resources, namespaceSelector=_SCENARIOS_ONLY))
    api.request("POST", _CONFIGURATIONS, {"metadata": {"name": "quotaspec"}, "webhooks": hooks}).require()
    problem = _ping(api, ping)
    if problem:
        api.request("DELETE", f"{_CONFIGURATIONS}/quotaspec").require()
    return problem


def _ping(api: Api, ping_labels: dict[str, str]) -> str | None:
    # Never stored, since its name is invalid. A dry run would be sent again each time that the call fails.
    trial = {"metadata": {"name": "-", "labels": ping_labels}}
    for _ in attempts(10):  # until the server has heard of the hook
        answer = api.request("POST", "/api/v1/namespaces/kube-system/configmaps", trial)
        if _PONG in answer.message:
            return None
        if answer.status == HTTPStatus.INTERNAL_SERVER_ERROR:
            return answer.message.rpartition('ping.quotaspec.io": ')[2].removeprefix("failed to call webhook: ")
    return f"the API server does not call it: {answer}"
