"""Finding an address at which a real API server reaches our webhook."""

from quotaspec.clusters import webhook
from quotaspec.kube.api import Api

CONFIGURATION = "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/quotaspec"
OUT_OF_REACH = webhook.Address("127.0.0.1", "127.0.0.2")
IN_REACH = webhook.Address("127.0.0.1", "127.0.0.1")


def test_an_address_out_of_reach_gives_its_reason_and_makes_way_for_the_next(own_keeper):
    assert own_keeper.handle().no_webhook is None
    api = Api(own_keeper.folder / "kubeconfig")
    api.request("DELETE", CONFIGURATION).require()

    assert "dial tcp 127.0.0.2:" in webhook.install(api, [OUT_OF_REACH], None)
    assert api.request("GET", CONFIGURATION).status == 404

    assert webhook.install(api, [OUT_OF_REACH, IN_REACH], None) is None
    assert all(
        hook["clientConfig"]["url"].startswith("https://127.0.0.1:") for hook in api.get(CONFIGURATION)["webhooks"]
    )
