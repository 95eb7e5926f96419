"""How much a hand-in may use."""

from dataclasses import dataclass

from pyport.errors import PyportError

WALL_FACTOR = 4  # seconds that a job may sleep for each second of CPU that it may use
TOTAL_FACTOR = 4  # whole time limits that all of one hand-in's calls may add up to
TICK = 0.05  # seconds between two looks at a running job
MAX_FILE_BYTES = 32 * 2**20
MAX_SCRATCH_BYTES = 128 * 2**20
MAX_SCRATCH_FILES = 2000
MAX_THREADS = 32
MAX_OPEN_FILES = 64
OVERFULL_STATUS = 73  # with which a job exits that keeps its scratch folder in memory, and has overfilled it


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # CPU time for one call
    megabytes: int = 1024

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= 86400:
            raise PyportError("The time limit must be above 0 and at most 86400 seconds.")
        if not 64 <= self.megabytes <= 2**20:
            raise PyportError(f"The memory limit must be from 64 to {2**20} MB.")

    @property
    def short_seconds(self) -> float:
        """For a call of a few steps, so that an endless loop is caught soon."""
        return max(self.seconds / 10, min(self.seconds, 3))

    @property
    def seconds_in_all(self) -> float:
        """For one process, which also has to load its libraries."""
        return max(self.seconds * TOTAL_FACTOR, 10)

    def resources(self, unloaded_megabytes: int = 0) -> dict[str, int]:
        return {
            "AS": (self.megabytes + unloaded_megabytes) * 2**20,
            "CPU": int(self.seconds_in_all) + 2,
            "FSIZE": MAX_FILE_BYTES,
            "NOFILE": MAX_OPEN_FILES,
            "CORE": 0,
        }
