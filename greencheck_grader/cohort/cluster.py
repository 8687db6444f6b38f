"""The same grading on a Dask cluster. Trees travel with the tasks, so workers need no shared disk."""

import atexit
import pickle
import secrets
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from greencheck_grader.errors import GraderError
from greencheck_grader.grading.grader import Grader, Report, failed
from greencheck_grader.once import Memo
from greencheck_grader.rubric.material import Material
from greencheck_grader.runs.bench import Bench
from greencheck_grader.trees.tree import Tree
from greencheck_grader.version import __version__

SECONDS_TO_CONNECT = 30
_graders: Memo[Grader] = Memo()  # on a worker: one for each cohort run


@dataclass(frozen=True)
class Job:
    """What a worker needs to make its own Grader."""

    material: Material
    sandbox: str
    use_cache: bool
    cold: bool
    private: list[Path]


class Cluster:
    def __init__(self, address: str, job: Job) -> None:
        try:
            dask: Any = import_module("distributed")
        except ImportError:
            hint = 'Install the extra: pip install ".[cluster]" in a clone of greencheck-grade.'
            raise GraderError("--scheduler needs Dask.", hint) from None
        try:
            self._client = dask.Client(address, timeout=SECONDS_TO_CONNECT, set_as_default=False)
            self._client.wait_for_workers(1, timeout=SECONDS_TO_CONNECT)
        except (OSError, ValueError) as error:
            hint = "Start a scheduler and at least one worker, and check --scheduler."
            raise GraderError(f"No Dask cluster answers at {address}.", hint, str(error)) from None
        self.threads = sum(self._client.nthreads().values())
        self._run = secrets.token_hex()
        # As a task's result, it is sent to each worker once, and made again if a worker dies.
        self._job = self._client.submit(bytes, pickle.dumps((__version__, job)))

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self._client.run(_finish, self._run, on_error="ignore")
        self._client.close()

    def require_sound(self) -> None:
        if error := self._client.submit(_check, self._run, self._job, pure=False).result():
            raise error

    def grade(self, tree: Tree) -> Report:
        try:
            report: Report = self._client.submit(
                _grade, self._run, self._job, pickle.dumps(tree), pure=False
            ).result()
        except Exception as error:
            return failed(error)
        return report


def _grader(run: str, pickled: bytes) -> Grader:
    def start() -> Grader:
        from distributed import get_worker

        version, job = pickle.loads(pickled)
        if version != __version__:
            raise GraderError(
                f"A worker has greencheck-grade {__version__}.", f"Install {version} on every worker."
            )
        bench = Bench(get_worker().state.nthreads, job.use_cache, job.cold)
        atexit.register(bench.__exit__)
        bench.confine(job.sandbox, True, [*job.material.private_paths, *job.private])
        return Grader(job.material, bench)

    return _graders.get(run, start)


def _check(run: str, job: bytes) -> GraderError | None:
    try:
        _grader(run, job).require_sound()
    except GraderError as error:
        return error
    return None


def _grade(run: str, job: bytes, tree: bytes) -> Report:
    return _grader(run, job).grade(pickle.loads(tree))


def _finish(run: str) -> None:
    if grader := _graders.known.pop(run, None):
        grader.course.lab.bench.__exit__()
