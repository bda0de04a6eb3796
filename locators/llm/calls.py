"""Calls to a server that end at a deadline, or when told to.

A client's own timeout starts again with every byte, and a thread that waits on a socket cannot be stopped.
A task can be cancelled, so the calls are tasks, on an event loop of their own.
"""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import CancelledError
from threading import Thread
from typing import TypeVar

Result = TypeVar("Result")


class Abandoned(Exception):
    """Another request failed for good, or the user stopped the run."""


class Calls:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._has_hung_up = False

    def make(self, call: Callable[[], Awaitable[Result]], seconds: float) -> Result:
        """From any thread. It raises TimeoutError if the whole call takes longer than `seconds`."""

        async def timed() -> Result:
            if self._has_hung_up:
                raise Abandoned
            return await asyncio.wait_for(call(), seconds)

        try:
            return asyncio.run_coroutine_threadsafe(timed(), self._loop).result()
        except CancelledError:
            raise Abandoned from None

    def hang_up(self) -> None:
        """Abandon the open calls, and any later one."""

        async def cancel() -> None:
            self._has_hung_up = True
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(cancel(), self._loop).result()

    def close(self, close_client: Callable[[], Awaitable[None]]) -> None:
        async def finish() -> None:
            await close_client()
            await self._loop.shutdown_asyncgens()

        self.hang_up()
        asyncio.run_coroutine_threadsafe(finish(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
