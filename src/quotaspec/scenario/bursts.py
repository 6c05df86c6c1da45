"""Creating many objects at once. Each request is sent once, so a conflict on a quota is an answer like any other."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from quotaspec.kube.api import Api
from quotaspec.model.answer import Answer
from quotaspec.model.bursts import Burst, Fate
from quotaspec.model.errors import Slip
from quotaspec.model.fields import Json, dig, name_of
from quotaspec.policy.settling import Change
from quotaspec.scenario.record import Record
from quotaspec.scenario.writing import Write, Writer

_HARMLESS_REQUESTS, _HARMLESS_CLIENTS = 200, 50  # about what installing a large chart comes to


@dataclass
class Bursts:
    writer: Writer
    record: Record
    _copies: int = 0  # numbers go on from one burst to the next, so that no name is taken

    def create(self, items: list[Json], copies: int, clients: int, *, strict: bool = False) -> Burst:
        """So many copies of each object, named NAME-1 and so on. Each client has a connection of its own."""
        writer, numbers = self.writer, range(self._copies + 1, self._copies + copies + 1)
        self._copies += copies
        is_heavy = copies * len(items) > _HARMLESS_REQUESTS or clients > _HARMLESS_CLIENTS
        if is_heavy and not writer.cluster.handle.throwaway:
            writer.ownership.disrupt("so many requests at once")
        writes = [self._write(item, number, strict) for number in numbers for item in items]
        if clients > len(writes):
            raise Slip(f"{clients} clients cannot share {len(writes)} request(s)")
        for write in writes[: len(items)]:
            writer.before(write)
        writer.sent += writes
        burst = Burst(self._send(writes, clients))
        for write, answer in zip(writes, burst.answers, strict=True):
            self.record.add(answer)
            if answer.accepted:
                writer.note_accepted(write, answer)
                writer.after(write.kind, write.namespace, Change.CREATED, answer, shows_object=True)
        self.record.step.notes.append(burst.tally)
        writer.outcomes.conclude_burst(burst)
        return burst

    def outcome(self, *fates: Fate) -> Burst:
        """The last burst. Its requests with these fates now count as checked."""
        return self.writer.outcomes.take_burst(fates)

    def _write(self, item: Json, number: int, strict: bool) -> Write:
        kind = self.writer.cluster.kinds.of(item)
        if not kind.namespaced or self.writer.cluster.facts(kind).is_policy:
            raise Slip(
                f"{kind.plural} cannot be made at once: a policy or a cluster-wide object needs a step of its own"
            )
        metadata = {**item["metadata"], "name": f"{name_of(item)}-{number}"} if name_of(item) else item["metadata"]
        namespace = dig(item, "metadata", "namespace") or self.writer.ownership.current
        body = kind.typed({**item, "metadata": metadata})
        return self.writer.guarded(Write("POST", kind, namespace, body=body, strict=strict))

    def _send(self, writes: list[Write], clients: int) -> list[Answer]:
        """The answers, in the order of the writes. They are recorded later, since that would slow the clients."""
        sender = self.writer.sender.recording(lambda answer: None).keeping_conflicts()
        start = threading.Barrier(clients)

        def send_share(api: Api, share: list[Write]) -> list[Answer]:
            start.wait()
            return [api.request("POST", each.kind.path(each.namespace), each.body, each.full_query) for each in share]

        with contextlib.ExitStack() as stack, ThreadPoolExecutor(clients) as pool:
            apis = [stack.enter_context(contextlib.closing(sender.reconnected())) for _ in range(clients)]
            for api in apis:  # in turn, so that a balancer shares them out evenly; and no handshake delays a request
                api.ping()
            try:
                shares = list(pool.map(send_share, apis, (writes[at::clients] for at in range(clients))))
            finally:
                start.abort()  # after an interrupt, nobody must wait for a client that never starts
        return [shares[at % clients][at // clients] for at in range(len(writes))]
