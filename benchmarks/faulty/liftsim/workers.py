"""A small crew of daemon processes that runs simulations."""

import multiprocessing
import traceback
from typing import NamedTuple

import engine
import report
from building import Building
from traffic import Pattern


class Trial(NamedTuple):
    building: Building
    pattern: Pattern
    controller: str
    seed: int


class TrialFailed(RuntimeError):
    """A simulation raised; the message is the worker's traceback."""


def run_trial(trial):
    log = engine.simulate(*trial)
    return report.summarise(trial, log)


def serve(tasks, results, timings):
    """Answer every task, whether or not its simulation succeeds."""
    engine.calibrate(timings)
    while True:
        index, trial = tasks.get()
        try:
            results.put((index, run_trial(trial), None))
        except Exception:
            results.put((index, None, traceback.format_exc()))
        finally:
            tasks.task_done()


class Crew:
    """Owns the queues and the processes; use it as a context manager."""

    def __init__(self, size, timings):
        self.tasks = multiprocessing.JoinableQueue()
        self.results = multiprocessing.Queue()
        self.processes = [
            multiprocessing.Process(target=serve, args=(self.tasks, self.results, timings), daemon=True)
            for _ in range(size)
        ]

    def __enter__(self):
        for process in self.processes:
            process.start()
        return self

    def __exit__(self, *exc_info):
        for process in self.processes:
            process.terminate()
            process.join()

    def run(self, trials):
        """Return one summary per trial, in the order given."""
        for task in enumerate(trials):
            self.tasks.put(task)
        self.tasks.join()
        summaries = [None] * len(trials)
        for _ in trials:
            index, summary, error = self.results.get()
            if error is not None:
                raise TrialFailed(error)
            summaries[index] = summary
        return summaries
