"""Sends a feed's scenes over a websocket, one at a time.

The browser asks for the next scene when it has painted the last, so a slow link skips scenes and never queues
them. All stages share a fixed part of one core, so the frame rate drops when there are many visitors.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from starlette.websockets import WebSocket

from rbmcore.stage.feed import Feed, Showing, Wanted
from rbmcore.stage.wire import Encoder

CORE_SHARE = 0.14
SHORTEST_FRAME = 1 / 30
DEAREST_FRAME = 0.1
"""The most seconds that one scene is charged, so that a slow one does not hold up the other stages."""
BUSY_POLL, IDLE_POLL, HEARTBEAT = 0.012, 0.1, 5.0


class Request(Wanted, frozen=True):
    next: bool = False
    """Whether the last scene has been painted."""


class Budget:
    """Says when the next scene may be drawn, so that drawing takes `share` of the time at most."""

    def __init__(self, share: float) -> None:
        self._share, self._free_at = share, 0.0

    def spend(self, started: float, seconds: float) -> float:
        """Charge `seconds` of drawing from `started`, and return when the next scene may be drawn."""
        self._free_at = max(self._free_at, started) + min(seconds, DEAREST_FRAME) / self._share
        return self._free_at


_budget = Budget(CORE_SHARE)


class Stream:
    """One browser's connection: it listens for requests and answers each with a scene."""

    def __init__(self, socket: WebSocket, showing: Callable[[], Showing]) -> None:
        self._socket, self._showing = socket, showing
        self._feed, self._encoder = Feed(), Encoder()
        self._wanted = Wanted()
        self._is_ready, self._has_moved = asyncio.Event(), asyncio.Event()

    async def run(self) -> None:
        """Listen and send until the browser disconnects."""
        tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._send())]
        try:
            for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                ended.result()
        finally:
            for task in tasks:
                task.cancel()

    async def _listen(self) -> None:
        async for text in self._socket.iter_text():
            request = Request.model_validate_json(text)
            if (wanted := Wanted(epoch=request.epoch, unit=request.unit, row=request.row)) != self._wanted:
                self._wanted = wanted
                self._has_moved.set()
            if request.next:
                self._is_ready.set()

    async def _rest(self, seconds: float) -> None:
        """Sleep for `seconds`, or until the visitor points at something else or rewinds."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_moved.wait(), seconds)

    def _draw(self, showing: Showing, wanted: Wanted) -> tuple[bytes, float]:
        started = time.thread_time()
        return self._encoder.encode(self._feed.scene(showing, wanted)), time.thread_time() - started

    async def _send(self) -> None:
        sent: object = None
        while True:
            await self._is_ready.wait()
            self._is_ready.clear()
            silent_until = time.monotonic() + HEARTBEAT
            while True:
                self._has_moved.clear()
                showing, wanted, started = self._showing(), self._wanted, time.monotonic()
                if (moment := Feed.moment(showing, wanted)) != sent or started > silent_until:
                    break
                await self._rest(BUSY_POLL if showing.live.busy and not showing.live.place else IDLE_POLL)
            if moment == sent:
                await self._socket.send_bytes(b"")
                continue
            sent = moment
            message, seconds = await asyncio.to_thread(self._draw, showing, wanted)
            await self._socket.send_bytes(message)
            free_at = _budget.spend(started, seconds)
            await asyncio.sleep(started + SHORTEST_FRAME - time.monotonic())
            await self._rest(free_at - time.monotonic())
