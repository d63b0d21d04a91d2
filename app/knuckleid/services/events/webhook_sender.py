"""Sending webhooks, to the Standard Webhooks specification.

Each target has a task of its own, so one that is dead holds up no other. aiohttp sends them,
because a post takes it 0.07 ms of the processor and httpx 0.9 ms, a seventh of an identify.
"""

import asyncio
import base64
import hmac
import socket
import threading
import time
from http import HTTPStatus

import aiohttp
import httpx
from aiohttp.abc import AbstractResolver, ResolveResult

from knuckleid.errors import TargetNotAllowedError
from knuckleid.schemas import EventType
from knuckleid.services.audit import Actor
from knuckleid.services.events import outbox, targets
from knuckleid.services.events.outbox import Message, SendResult
from knuckleid.services.installation import Installation
from knuckleid.services.loops import logging_failures
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import deliveries, webhooks
from knuckleid.storage.webhooks import WebhookRow

_AT_ONCE = 4  # small web servers queue only five connections
_BATCH = 32


async def deliver(installation: Installation, stop: threading.Event) -> None:
    busy: dict[int, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as tasks:
        while not stop.is_set():
            busy = {webhook_id: task for webhook_id, task in busy.items() if not task.done()}
            for webhook_id in await asyncio.to_thread(_due_webhooks, installation):
                if webhook_id not in busy:
                    busy[webhook_id] = tasks.create_task(_drain(installation, webhook_id))
            await asyncio.sleep(outbox.POLL_SECONDS)
        for task in busy.values():
            task.cancel()


def _due_webhooks(installation: Installation) -> list[int]:
    return [target for target in outbox.due_targets(installation) if target is not None]


async def _drain(installation: Installation, webhook_id: int) -> None:
    with logging_failures():
        webhook = await asyncio.to_thread(_read, installation, webhook_id)
        if webhook is None:
            return
        target = _Target(webhook.url, installation.settings.webhook_allow)
        tls = outbox.tls_context(installation.settings.ca_file)
        connector = aiohttp.TCPConnector(resolver=target, ssl=tls, socket_factory=_abortable_socket)
        async with aiohttp.ClientSession(connector=connector, auto_decompress=False) as session:
            sender = _Sender(installation, webhook, target, session)
            while count := await sender.send_batch():
                await asyncio.sleep(0 if count == _BATCH else outbox.POLL_SECONDS)


def _read(installation: Installation, webhook_id: int) -> WebhookRow | None:
    with installation.database.read() as db:
        return webhooks.find(db, webhook_id)


def _abortable_socket(address: aiohttp.AddrInfoType) -> socket.socket:
    link = socket.socket(*address[:3])
    link.setsockopt(*outbox.ABORT_ON_CLOSE)
    return link


class _Target(AbstractResolver):
    """Lets aiohttp connect to the addresses that were checked, and to no others."""

    def __init__(self, url: str, allow_list: str) -> None:
        self._url = httpx.URL(url)
        self._allow_list = allow_list
        self._addresses: list[targets.Address] = []

    async def check(self) -> None:
        """Resolve and check the host. Not in `resolve`, which aiohttp skips for an address."""
        if not self._addresses:
            self._addresses = await asyncio.to_thread(targets.resolve, self._url, self._allow_list)

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        return [
            ResolveResult(
                hostname=host,
                host=str(address),
                port=port,
                family=socket.AF_INET if address.version == 4 else socket.AF_INET6,
                proto=0,
                flags=socket.AI_NUMERICHOST,
            )
            for address in self._addresses
        ]

    async def close(self) -> None:
        pass


class _Sender:
    def __init__(
        self,
        installation: Installation,
        webhook: WebhookRow,
        target: _Target,
        session: aiohttp.ClientSession,
    ) -> None:
        self._installation = installation
        self._webhook = webhook
        self._target = target
        self._session = session
        self._secret = webhooks.secret_of(installation.cipher, webhook)
        self._turn = asyncio.Semaphore(_AT_ONCE)
        self._is_gone = False

    async def send_batch(self) -> int:
        """Return how many messages were due."""
        claimed = await asyncio.to_thread(
            outbox.claim, self._installation, self._webhook.id, _BATCH
        )
        if not claimed:
            return 0
        # One deadline for all, so that the batch ends well within its lease.
        deadline = asyncio.get_running_loop().time() + 2 * outbox.SEND_SECONDS
        outcomes = await asyncio.gather(*(self._send(message, deadline) for message in claimed))
        await asyncio.to_thread(outbox.settle, self._installation, outcomes)
        if self._is_gone:
            await asyncio.to_thread(self._disable)
            self._is_gone = False  # it may be resumed before this sender ends
        return len(claimed)

    async def _send(self, message: Message, deadline: float) -> SendResult:
        async with self._turn:
            batch_left = deadline - asyncio.get_running_loop().time()
            seconds = min(outbox.SEND_SECONDS, message.seconds_left, batch_left)
            if seconds <= 0:
                return SendResult(message)
            try:
                async with asyncio.timeout(seconds):
                    status = await self._post(message)
            except TimeoutError:
                return SendResult(message, "No answer in time.")
            except (aiohttp.ClientError, OSError, TargetNotAllowedError) as error:
                return SendResult(message, f"{type(error).__name__}: {error}"[:200])
        self._is_gone |= status == HTTPStatus.GONE
        return SendResult(message, f"HTTP {status}", is_delivered=200 <= status < 300)

    async def _post(self, message: Message) -> int:
        await self._target.check()
        url, body = self._webhook.url, message.body()
        headers = self._headers(message, body)
        async with self._session.post(
            url, data=body, headers=headers, allow_redirects=False
        ) as reply:
            async for _ in reply.content.iter_any():  # to its end, so the connection can be reused
                pass
            return reply.status

    def _headers(self, message: Message, body: bytes) -> dict[str, str]:
        timestamp = str(int(time.time()))
        signature = hmac.digest(
            self._secret, f"{message.id}.{timestamp}.".encode() + body, "sha256"
        )
        return {
            "user-agent": "knuckleid",
            "content-type": "application/json",
            "webhook-id": message.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": "v1," + base64.b64encode(signature).decode(),
        }

    def _disable(self) -> None:
        """Disable the webhook, as the specification asks after 410 Gone."""
        actor = Actor(self._installation, self._webhook.gallery_id)
        with locked_gallery(actor) as (db, _):
            webhooks.update(db, self._webhook.id, enabled=False)
            deliveries.cancel_for_webhook(db, self._webhook.id)
            actor.record(db, EventType.WEBHOOK_DISABLED, webhook_id=self._webhook.id)
