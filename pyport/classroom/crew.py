"""Mark several papers at a time: in threads for a few, and in processes for many."""

import os
import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from tqdm import tqdm

from pyport.classroom.marking import Marked, Marker, Paper
from pyport.classroom.worker import Worker
from pyport.errors import PyportError
from pyport.sandbox.host import Sandbox

# Threads share one interpreter lock, but have nothing to load. Below this many papers, that matters more.
FEWEST_FOR_PROCESSES = 16
_CORES_FOR_THREADS = 3  # as many as they can keep busy. With no more cores, processes pay off four times later
_MOST_JOBS = 32  # by default; each takes about 150 MB
_Item = TypeVar("_Item")
_Done = TypeVar("_Done")


class _InProcess:
    """Like a Worker, but in the thread that calls it."""

    def __init__(self, sandbox: Sandbox, marker: Marker) -> None:
        self._sandbox, self._marker = sandbox, marker
        self.interrupt = sandbox.interrupt

    def mark(self, paper: Paper) -> Marked:
        return self._marker.mark(paper, self._sandbox)


class Crew:
    def __init__(self, members: Sequence[Worker | _InProcess]) -> None:
        self._members, self._stopped = members, False
        self._idle: queue.SimpleQueue[Worker | _InProcess] = queue.SimpleQueue()
        for member in members:
            self._idle.put(member)

    def each(self, work: Callable[[_Item], _Done], items: Sequence[_Item]) -> list[_Done]:
        """Do work that calls `mark`, in one thread for each member. So only that many hand-ins are in memory."""
        with ThreadPoolExecutor(len(self._members)) as pool:
            try:
                futures = [pool.submit(work, item) for item in items]
                for done in tqdm(as_completed(futures), total=len(futures), unit=" hand-ins", disable=None):
                    done.result()
                return [future.result() for future in futures]
            except BaseException:
                self._stopped = True
                pool.shutdown(wait=False, cancel_futures=True)
                _dismiss(self._members)
                raise

    def mark(self, paper: Paper) -> Marked:
        member = self._idle.get()
        try:
            marked = member.mark(paper)
        finally:
            self._idle.put(member)
        if self._stopped:  # its process was killed, so the result means nothing
            raise PyportError("The run was stopped.")
        return marked


@contextmanager
def hired(marker: Marker, sandbox: Sandbox, papers: int, jobs: int | None) -> Iterator[Crew]:
    """A crew for this many papers. Its sandboxes are like the one given."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    fewest = FEWEST_FOR_PROCESSES * (1 if cores > _CORES_FOR_THREADS else 4)
    # Threads wait for one another, so one more fills the gaps. Each costs as much to start as several papers do.
    size = min(jobs or min(cores + (papers < fewest), _MOST_JOBS, max(papers // 4, 3)), papers)
    members: list[Worker | _InProcess] = []
    with ExitStack() as stack:
        stack.callback(_dismiss, members)
        if size > 1 and papers >= fewest:
            members.extend(Worker(sandbox.settings, marker) for _ in range(size))
        else:
            others = [stack.enter_context(Sandbox(sandbox.settings)) for _ in range(size - 1)]
            members.extend(_InProcess(each, marker) for each in (sandbox, *others))
        yield Crew(members)


def _dismiss(members: Sequence[Worker | _InProcess]) -> None:
    """All are told first, so that they end at the same time."""
    for member in members:
        member.interrupt()
    for member in members:
        if isinstance(member, Worker):
            member.close()
