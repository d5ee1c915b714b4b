"""Sharing the processor among jobs, which take turns."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

TURN_SECONDS = 0.05

Pause = Callable[[], None]  # returns when it is the job's turn


class Dropped(Exception):
    """Ends a job whose result nobody waits for any more."""


@dataclass(eq=False)
class _Job:
    is_dropped: Callable[[], bool]
    is_urgent: bool


class Turns:
    """A round robin of jobs. Each runs in threads of its own, and pauses often."""

    def __init__(self) -> None:
        self._line: list[_Job] = []  # it is the first one's turn
        self._turn_ends = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def join(self, is_dropped: Callable[[], bool], is_urgent: bool = False) -> Iterator[Pause]:
        """Take part while the block runs. One job at a time may be urgent, and has every second turn."""
        job = _Job(is_dropped, is_urgent)
        with self._changed:
            self._queue(job)
        try:
            yield partial(self._pause, job)
        finally:
            with self._changed:
                if self._line[0] is job:
                    self._start_turn()
                self._line.remove(job)

    def _pause(self, job: _Job) -> None:
        with self._changed:
            while not job.is_dropped():
                # Any job may end a turn that is over, so one that does not pause cannot hold up the others.
                if time.monotonic() >= self._turn_ends:
                    self._queue(self._line.pop(0))
                    self._start_turn()
                if self._line[0] is job:
                    return
                self._changed.wait(self._turn_ends - time.monotonic())
        raise Dropped

    def _queue(self, job: _Job) -> None:
        if not self._line:
            self._start_turn()
        self._line.insert(1 if job.is_urgent else len(self._line), job)

    def _start_turn(self) -> None:
        self._turn_ends = time.monotonic() + TURN_SECONDS
        self._changed.notify_all()
