"""Runs one function in several processes, each behind a pipe of its own.

The standard pools share one pipe for results, and wait for ever if a process is killed while it writes to it.
Here the death of either side closes the pipe, which ends the other.
"""

import multiprocessing
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from fner.errors import FnerError

Task = TypeVar("Task")
Result = TypeVar("Result")


@contextmanager
def process_pool(work: Callable[[Task], Result], size: int) -> Iterator[Callable[[Task], Future[Result]]]:
    """Gives the function that submits a task. On Linux the processes are forked, and so share what is loaded."""
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    idle: SimpleQueue[Connection] = SimpleQueue()
    processes = []
    for _ in range(size):
        ours, theirs = context.Pipe()
        processes.append(context.Process(target=_serve, args=(work, theirs, ours), daemon=True))
        processes[-1].start()
        theirs.close()
        idle.put(ours)
    threads = ThreadPoolExecutor(size)
    try:
        yield lambda task: threads.submit(_ask, idle, task)
    finally:
        for process in processes:
            process.kill()
            process.join()
        threads.shutdown(cancel_futures=True)


def _ask(idle: SimpleQueue[Connection], task: object) -> Any:
    pipe = idle.get()
    try:
        pipe.send(task)
        answer = pipe.recv()
    except (EOFError, OSError):
        raise FnerError("a process died, so the output is incomplete; if memory ran out, use fewer --jobs") from None
    finally:
        idle.put(pipe)
    if isinstance(answer, FnerError):
        raise answer
    return answer


def _serve(work: Callable[[Any], object], pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    with suppress(EOFError, ConnectionError):
        while True:
            try:
                pipe.send(work(pipe.recv()))
            except FnerError as error:
                pipe.send(error)
