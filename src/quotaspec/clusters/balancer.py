"""One address in front of several API servers. Like a cluster's load balancer, it shares out TCP connections."""

import asyncio
import contextlib
import functools
import itertools
import threading
from collections.abc import Sequence

_CHUNK = 2**16


class Balancer:
    """Each server also has an address of its own here, which stays the same when the server is started again."""

    def __init__(self, host: str, count: int) -> None:
        self._host = host
        self.ports: dict[int, int] = {}  # by number, where each server that takes requests listens
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        numbers = range(1, count + 1)
        self.shared_port = self._listen(numbers)
        self.own_ports = [self._listen([number]) for number in numbers]

    def _listen(self, numbers: Sequence[int]) -> int:
        relay = functools.partial(self._relay, numbers, itertools.count())
        starting = asyncio.start_server(relay, self._host, 0, backlog=1024)
        return int(asyncio.run_coroutine_threadsafe(starting, self._loop).result().sockets[0].getsockname()[1])

    async def _relay(
        self,
        numbers: Sequence[int],
        turns: "itertools.count[int]",
        from_client: asyncio.StreamReader,
        to_client: asyncio.StreamWriter,
    ) -> None:
        ports = [port for number in numbers if (port := self.ports.get(number))]
        with contextlib.closing(to_client), contextlib.suppress(OSError):
            if ports:
                from_server, to_server = await asyncio.open_connection(self._host, ports[next(turns) % len(ports)])
                await asyncio.gather(_copy(from_client, to_server), _copy(from_server, to_client))


async def _copy(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    with contextlib.closing(sink), contextlib.suppress(OSError):
        while data := await source.read(_CHUNK):
            sink.write(data)
            await sink.drain()
