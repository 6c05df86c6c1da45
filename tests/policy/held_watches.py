"""A loopback proxy between a real API server and etcd, which holds back the events of chosen watches.

It reads only the frames of HTTP/2. A gRPC call that the client leaves open is a watch, and names its keys.
"""

import asyncio
import contextlib
import threading

_PREFACE, _HEADER = 24, 9  # their lengths
_DATA, _END_STREAM = 0, 1


async def _frames(reader):
    """Each frame with the number of its call, and whether it is data with more to come."""
    with contextlib.suppress(asyncio.IncompleteReadError, OSError):
        while header := await reader.readexactly(_HEADER):
            frame = header + await reader.readexactly(int.from_bytes(header[:3]))
            yield int.from_bytes(header[5:]), header[3] == _DATA and not header[4] & _END_STREAM, frame


class HeldWatches:
    def __init__(self, etcd_port, tls, resources):
        self._etcd_port, self._tls = etcd_port, tls
        self._keys = [f"/registry/{each}/".encode() for each in resources]
        self._held = []
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=500))
        self.port = self._server.sockets[0].getsockname()[1]
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def let_go(self):
        """Pass on what has been held so far, and hold what comes next."""
        self._loop.call_soon_threadsafe(self._pass_held)

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    def _pass_held(self):
        for client, frame in self._held:
            client.write(frame)
        self._held.clear()

    async def _serve(self, from_client, client):
        from_etcd, etcd = await asyncio.open_connection("127.0.0.1", self._etcd_port, ssl=self._tls)
        watches = set()
        answers = asyncio.create_task(self._pass_answers(from_etcd, client, watches))
        with contextlib.closing(client), contextlib.closing(etcd), contextlib.suppress(EOFError, OSError):
            etcd.write(await from_client.readexactly(_PREFACE))
            async for call, goes_on, frame in _frames(from_client):
                if goes_on and any(key in frame for key in self._keys):
                    watches.add(call)
                etcd.write(frame)
        answers.cancel()

    async def _pass_answers(self, from_etcd, client, watches):
        begun = set()  # the first answer only says so
        async for call, goes_on, frame in _frames(from_etcd):
            if goes_on and call in begun:
                self._held.append((client, frame))
            else:
                client.write(frame)
            if goes_on and call in watches:
                begun.add(call)
