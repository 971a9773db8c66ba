"""Sharing a run between the processes of `accelerate launch`, on one machine or several.

The main process alone keeps answers, and the others send theirs as they come, so machines need share no disk.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from threading import Lock, Thread
from typing import Any, TypeVar

from .backend import Answer

T = TypeVar("T")

# A process waits for the slowest, however slow. One that dies closes its connections, which ends the wait.
_TIMEOUT = timedelta(days=20)


class Processes:
    """One process on its own."""

    index = 0
    count = 1

    def from_main(self, value: T) -> T:
        """The main process's value, in every process."""
        return value

    def collect(self, answers: Iterable[Answer], keep: Callable[[Answer], None]) -> None:
        """Gives every process's answers to the main process's `keep`, one at a time."""
        for answer in answers:
            keep(answer)


class _SeveralProcesses(Processes):
    def __init__(self, distributed: Any) -> None:
        self._distributed = distributed
        self.index, self.count = distributed.get_rank(), distributed.get_world_size()
        # A group of our own: the caller's gives up after minutes, and may need a GPU to send anything.
        self.group = distributed.new_group(backend="gloo", timeout=_TIMEOUT)

    def from_main(self, value: T) -> T:
        box = [value]
        self._distributed.broadcast_object_list(box, src=0, group=self.group)
        return box[0]

    def collect(self, answers: Iterable[Answer], keep: Callable[[Answer], None]) -> None:
        if self.index:
            for answer in answers:
                self._distributed.send_object_list([answer], dst=0, group=self.group)
            self._distributed.send_object_list([None], dst=0, group=self.group)
            return
        turn = Lock()
        failures: list[Exception] = []

        def keep_in_turn(answer: Answer) -> None:
            with turn:
                if failures:
                    raise failures[0]
                keep(answer)

        def listen(sender: int) -> None:
            try:
                while (answer := self._receive(sender)) is not None:
                    keep_in_turn(answer)
            except Exception as error:
                failures.append(error)

        listeners = [Thread(target=listen, args=[sender], daemon=True) for sender in range(1, self.count)]
        for listener in listeners:
            listener.start()
        super().collect(answers, keep_in_turn)
        for listener in listeners:
            listener.join()
        if failures:
            raise failures[0]

    def _receive(self, sender: int) -> Answer | None:
        box = [None]
        self._distributed.recv_object_list(box, src=sender, group=self.group)
        return box[0]


@contextmanager
def running_processes() -> Iterator[Processes]:
    """The processes that PyTorch already runs together. Every one of them must call this."""
    from torch import distributed

    if not (distributed.is_available() and distributed.is_initialized() and distributed.get_world_size() > 1):
        yield Processes()
        return
    yield _processes_of(distributed.group.WORLD)


@lru_cache(maxsize=1)
def _processes_of(world: object) -> Processes:
    """One group for as long as PyTorch's own lasts: freeing a gloo group just after its use can deadlock."""
    from torch import distributed

    return _SeveralProcesses(distributed)


@contextmanager
def launched_processes() -> Iterator[Processes]:
    """The processes that a launcher started for this command. Alone, it imports no PyTorch."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield Processes()
        return
    import torch
    from accelerate import PartialState

    state = PartialState(cpu=not torch.accelerator.is_available(), timeout=_TIMEOUT)
    with running_processes() as processes:
        yield processes
    state.destroy_process_group()
