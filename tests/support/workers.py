"""Processes of `streamscore serve` that a test may kill, freeze and watch."""

import json
import multiprocessing
import os
from contextlib import contextmanager

from tests.support import faults
from tests.support.ledger import Ledger
from tests.support.programs import free_port
from tests.support.service import Endpoints
from tests.support.waiting import eventually

# Forking saves each of many workers the seconds that imports take.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload([faults.__name__, "tests.support.preload"])


class Worker:
    def __init__(self, folder, models, kafka, fault):
        port = free_port()
        config, self._log = folder / f"{port}.yaml", folder / f"{port}.log"
        config.write_text(json.dumps({"kafka": kafka, "metrics": {"port": port}}))
        self._log.touch()
        self.endpoints = Endpoints(port)
        arguments = ["serve", "-c", str(config), "-m", str(models)]
        self.process = PROCESSES.Process(target=faults.serve, args=(arguments, self._log, fault))
        self.process.start()

    def log(self):
        return self._log.read_text()

    def partitions(self):
        """How many it owns, by its metrics."""
        assert self.process.is_alive(), self.log()
        try:
            return len(self.endpoints.series("lag_records"))
        except OSError:  # not listening yet
            return 0

    def wait_for_fault(self):
        eventually(lambda: not self.process.is_alive() or faults.STRIKING in self.log(), "a fault")
        assert faults.STRIKING in self.log(), self.log()

    def signal(self, number):
        os.kill(self.process.pid, number)

    def exit_code(self):
        self.process.join(120)
        return self.process.exitcode

    def stop(self):
        self.process.terminate()
        assert self.exit_code() == 0, self.log()


class Trial(Ledger):
    """A ledger, and the workers that serve it."""

    def __init__(self, broker, kafka, folder, models):
        super().__init__(broker, kafka)
        self.workers = []
        self._folder = folder
        self._models = models

    def start(self, fault=None):
        self.workers.append(Worker(self._folder, self._models, self.kafka, fault))
        return self.workers[-1]

    def logs(self):
        return "\n".join(worker.log() for worker in self.workers)


@contextmanager
def open_trial(broker, kafka, folder, models):
    trial = Trial(broker, kafka, folder, models)
    try:
        with trial.watching():
            yield trial
    except BaseException:
        print(trial.logs())
        raise
    finally:
        for worker in trial.workers:
            worker.process.kill()
            worker.process.join()
    assert "Traceback" not in trial.logs()
