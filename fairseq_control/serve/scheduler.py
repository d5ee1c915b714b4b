"""Deciding what is translated when. Short requests are batched, and long ones take turns with the batches."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

from starlette.exceptions import HTTPException

from fairseq_control.serve.models import Model
from fairseq_control.serve.turns import Turns
from fairseq_control.translate.segment import Result, Segment
from fairseq_control.translate.translator import Translator

MAX_TEXTS, MAX_CHARACTERS = 5000, 200_000  # of one request
SMALL_INPUT = 4000  # characters or bytes
# Work is measured in characters. A segment counts at least as a short sentence, and fitting it to a budget
# takes several searches.
SHORT_WORK, BATCH_WORK, LEAST_WORK, BUDGET_FACTOR = 600, 4000, 20, 5
MAX_SHORT_REQUESTS, MAX_LONG_JOBS = 512, 32  # running or waiting
LONG_JOBS_AT_ONCE = 8  # each holds the memory of a search
# A batch waits for the clients of the last one to come back, for at most this share of that one's time.
LINGER_SHARE, MAX_LINGER_SECONDS = 0.25, 0.1

T = TypeVar("T")


def too_busy() -> HTTPException:
    return HTTPException(429, "too many requests are waiting; try again soon", {"Retry-After": "1"})


def check_size(count: int, characters: int) -> None:
    """Refuse a request that has too many texts, or too many characters in them."""
    if count > MAX_TEXTS or characters > MAX_CHARACTERS:
        limits = f"{MAX_TEXTS:,} texts and {MAX_CHARACTERS:,} characters"
        raise HTTPException(413, f"a request may have at most {limits}; send it in parts")


async def prepared(size: int, prepare: Callable[[], T]) -> T:
    """The value of a function that reads an input of this size. A large one must not stall the event loop."""
    return prepare() if size <= SMALL_INPUT else await asyncio.to_thread(prepare)


@dataclass(eq=False)
class _ShortRequest:
    model: Model
    segments: Sequence[Segment]
    work: int
    answer: "asyncio.Future[list[Result]]"  # cancelled if the client has gone


class _Places:
    """A queue's limited number of places."""

    def __init__(self, count: int) -> None:
        self.free = count

    @contextmanager
    def one(self) -> Iterator[None]:
        if not self.free:
            raise too_busy()
        self.free -= 1
        try:
            yield
        finally:
            self.free += 1


class Scheduler:
    """Runs all the models' work outside the event loop. Cancelling a call drops its work."""

    def __init__(self) -> None:
        self._turns = Turns()
        self._short_places, self._long_places = _Places(MAX_SHORT_REQUESTS), _Places(MAX_LONG_JOBS)
        self._batch_thread, self._long_threads = ThreadPoolExecutor(1), ThreadPoolExecutor(LONG_JOBS_AT_ONCE)
        self._waiting: list[_ShortRequest] = []
        self._arrival = asyncio.Event()
        self._batching: asyncio.Task[None] | None = None
        self._expected, self._linger_until = 0, 0.0

    async def translate(self, model: Model, segments: Sequence[Segment]) -> list[Result]:
        """A result for each segment, as from `Translator.translate_segments`."""
        work = sum(max(len(x.text), LEAST_WORK) * (BUDGET_FACTOR if x.budget else 1) for x in segments)
        if work > SHORT_WORK:
            return await self.run(model, lambda translator: translator.translate_segments(segments))
        with self._short_places.one():
            request = _ShortRequest(model, segments, work, asyncio.get_running_loop().create_future())
            self._waiting.append(request)
            self._arrival.set()
            if not self._batching or self._batching.done():
                self._batching = asyncio.create_task(self._translate_waiting())
            return await request.answer

    async def run(self, model: Model, job: Callable[[Translator], T]) -> T:
        """The value of `job`, which may take long. Its translator gives way to other requests."""
        dropped = threading.Event()
        with self._long_places.one():
            try:
                return await asyncio.wrap_future(
                    self._long_threads.submit(self._in_turns, model, job, dropped.is_set, is_urgent=False)
                )
            finally:
                dropped.set()

    def close(self) -> None:
        self._batch_thread.shutdown()
        self._long_threads.shutdown()

    def _in_turns(
        self, model: Model, job: Callable[[Translator], T], is_dropped: Callable[[], bool], is_urgent: bool
    ) -> T:
        with self._turns.join(is_dropped, is_urgent) as pause:
            return job(model.pausing(pause))

    async def _translate_waiting(self) -> None:
        while self._waiting:
            await self._linger()
            if batch := self._next_batch():
                started = time.monotonic()
                await self._translate_batch(batch)
                ended = time.monotonic()
                self._expected = len(batch) + len(self._waiting)
                self._linger_until = ended + min(LINGER_SHARE * (ended - started), MAX_LINGER_SECONDS)

    async def _linger(self) -> None:
        """Without this wait, busy clients would fall into two groups that alternate, in half-size batches."""
        while len(self._waiting) < self._expected and (left := self._linger_until - time.monotonic()) > 0:
            self._arrival.clear()
            with suppress(asyncio.TimeoutError):
                await asyncio.wait_for(self._arrival.wait(), left)

    def _next_batch(self) -> list[_ShortRequest]:
        """The oldest request, and the next ones for the same model."""
        batch: list[_ShortRequest] = []
        left, work = [], 0
        for request in self._waiting:
            if request.answer.cancelled():
                continue
            if not batch or (request.model is batch[0].model and work + request.work <= BATCH_WORK):
                batch.append(request)
                work += request.work
            else:
                left.append(request)
        self._waiting = left
        return batch

    async def _translate_batch(self, batch: list[_ShortRequest]) -> None:
        segments = [segment for request in batch for segment in request.segments]
        job = self._batch_thread.submit(
            self._in_turns,
            batch[0].model,
            lambda translator: iter(translator.translate_segments(segments)),
            lambda: all(request.answer.cancelled() for request in batch),
            is_urgent=True,
        )
        try:
            results = await asyncio.wrap_future(job)
        except Exception as error:
            for request in (x for x in batch if not x.answer.cancelled()):
                if len(batch) == 1:
                    request.answer.set_exception(error)
                else:
                    await self._translate_batch([request])  # so that only the one at fault fails
            return
        for request in batch:
            own = list(islice(results, len(request.segments)))
            if not request.answer.cancelled():
                request.answer.set_result(own)
