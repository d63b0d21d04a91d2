"""All that a server process holds, and how it is set up."""

import asyncio
import gc
import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

import cv2
from threadpoolctl import threadpool_limits

from knuckleid.api.resources.bodies import BodyLimits
from knuckleid.api.resources.decoders import Decoders
from knuckleid.api.resources.metrics import Metrics
from knuckleid.api.resources.peers import Peers
from knuckleid.api.resources.pools import ThreadPool
from knuckleid.api.resources.sockets import OpenSockets
from knuckleid.errors import UnauthenticatedError, UnavailableError
from knuckleid.recognition.capture.landmarks.networks import use_models_in
from knuckleid.recognition.warmup import warm_up
from knuckleid.schemas import Caller
from knuckleid.services.access import authenticate
from knuckleid.services.installation import Installation, open_installation
from knuckleid.services.loops import repeating
from knuckleid.services.models.indexes import Indexes
from knuckleid.services.uptime import BEAT_SECONDS, UptimeRecorder
from knuckleid.settings import Settings

_REFRESH_SECONDS = 0.5
_READINESS_POLLS, _POLL_SECONDS = 20, 0.05  # long enough for the others' next refresh


@dataclass
class Runtime:
    installation: Installation
    indexes: Indexes
    pool: ThreadPool  # all blocking work runs in one of these three
    pool_for_costly_images: ThreadPool  # so that they hold no door up
    pool_for_monitoring: ThreadPool  # which matters most when the others are full
    decoders: Decoders
    bodies: BodyLimits
    sockets: OpenSockets
    metrics: Metrics
    peers: Peers
    heartbeat: UptimeRecorder
    callers: dict[bytes, Caller] = field(default_factory=dict)  # keys last seen valid, by digest

    async def authenticate(self, digest: bytes) -> Caller:
        try:
            self.callers[digest] = caller = await self.pool.run(
                lambda: authenticate(self.installation, digest), self.share_of(digest)
            )
        except UnauthenticatedError:
            self.callers.pop(digest, None)
            raise
        return caller

    def share_of(self, digest: bytes) -> bytes:
        """Empty unless the key was seen valid, so that made-up keys get one share between them."""
        return digest if digest in self.callers else b""

    def refresh(self) -> None:
        """Catch up with SQL, and tell the other processes which models are now loaded."""
        self.peers.own.models = 1 + zlib.crc32(str(self.indexes.refresh()).encode())

    async def require_all_ready(self) -> None:
        await self.pool_for_monitoring.run(self.heartbeat.require_writable)
        for _ in range(_READINESS_POLLS):
            await self.pool_for_monitoring.run(self.refresh)
            if self.peers.have_same_models():
                return
            await asyncio.sleep(_POLL_SECONDS)
        raise UnavailableError("Another server process is still loading.")


def load_matcher(settings: Settings) -> None:
    # Requests run side by side already; more threads within one would only contend.
    cv2.setNumThreads(1)
    threadpool_limits(1)
    use_models_in(settings.hand_models_dir)
    warm_up()


@contextmanager
def start_runtime(settings: Settings, peers: Peers | None) -> Iterator[Runtime]:
    """`peers` is None for a process that serves alone."""
    queue = settings.max_queued_requests
    with (
        open_installation(settings) as installation,
        closing(peers or Peers.create()) as peers,
        closing(Decoders()) as decoders,
        ThreadPool("request", settings.threads, queue) as pool,
        ThreadPool("costly", 2, queue) as costly,  # two, since a key gets half
        ThreadPool("monitoring", 1, queue) as monitoring,
    ):
        indexes, bodies, metrics = Indexes(installation), BodyLimits(settings), Metrics(peers)
        pools = pool, costly, monitoring
        heartbeat = UptimeRecorder(installation.database)
        sockets = OpenSockets(settings.live_sockets_per_key)
        runtime = Runtime(
            installation, indexes, *pools, decoders, bodies, sockets, metrics, peers, heartbeat
        )
        load_matcher(settings)
        gc.freeze()  # else every full collection walks the libraries' objects, while a door waits
        runtime.refresh()
        steps: dict[Callable[[], object], float] = {
            runtime.refresh: _REFRESH_SECONDS,
            heartbeat.beat: BEAT_SECONDS,
        }
        with repeating(threading.Event(), steps):
            yield runtime
