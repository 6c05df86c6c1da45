"""The admission webhook of a throwaway cluster: the resource override, and the fault if there is one."""

import base64
import copy
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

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


def install(api: Api, listen_on: str, called_as: str, fault: str | None) -> str | None:
    """Serve the webhook from this process and register it. Returns the reason if the cluster cannot reach it."""
    authority = trustme.CA()
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(called_as).configure_cert(context)
    server = ThreadingHTTPServer((listen_on, 0), _Handler)
    server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    def hook(name: str, operations: tuple[str, ...], resources: tuple[str, ...], **selector: Json) -> Json:
        rule = {"apiGroups": ["*"], "apiVersions": ["*"], "operations": operations, "resources": resources}
        return {
            "name": f"{name}.quotaspec.io",
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "rules": [{**rule, "scope": "Namespaced"}],
            "clientConfig": {
                "url": f"https://{called_as}:{server.server_port}/{name}",
                "caBundle": base64.b64encode(authority.cert_pem.bytes()).decode(),
            },
            **selector,
        }

    ping = {"quotaspec.io/ping": "true"}
    hooks = [
        hook("override", ("CREATE",), ("pods",), namespaceSelector={"matchLabels": {labels.OVERRIDE_OPT_IN: "true"}}),
        hook("ping", ("CREATE",), ("configmaps",), objectSelector={"matchLabels": ping}),
    ]
    if fault and FAULTS[fault].resources:
        scenarios_only = [
            {"key": labels.SCENARIO, "operator": "Exists"},
            {"key": labels.CANARY, "operator": "DoesNotExist"},
        ]
        selector = {"matchExpressions": scenarios_only}
        hooks.append(hook(fault, FAULTS[fault].operations, FAULTS[fault].resources, namespaceSelector=selector))
    api.request("POST", _CONFIGURATIONS, {"metadata": {"name": "quotaspec"}, "webhooks": hooks}).require()

    trial = {"metadata": {"name": "ping", "labels": ping}}
    for _ in attempts(10):
        answer = api.request("POST", "/api/v1/namespaces/kube-system/configmaps", trial, {"dryRun": "All"})
        if _PONG in answer.message:
            return None
    api.request("DELETE", f"{_CONFIGURATIONS}/quotaspec").require()
    return str(answer)
