"""Shares the journeys out among worker processes."""

import logging
import multiprocessing

from .journeys import batches
from .pricing import Pricer

log = logging.getLogger(__name__)


class Meter:
    def __init__(self):
        self.counts = {}

    def count(self, name, amount=1):
        self.counts[name] = self.counts.get(name, 0) + amount

    def summary(self):
        return ", ".join(f"{name}: {count}" for name, count in sorted(self.counts.items()))


def work(pricer, inbox, outbox):
    while True:
        batch = inbox.get()
        if batch is None:
            break
        outbox.put([pricer.price(journey) for journey in batch])


class Engine:
    def __init__(self, config):
        self.config = config
        self.meter = Meter()
        self.pricer = Pricer(config)
        self.inbox = multiprocessing.Queue()
        self.outbox = multiprocessing.Queue()
        self.workers = []

    def start(self):
        for number in range(self.config.workers):
            worker = multiprocessing.Process(
                target=work, args=(self.pricer, self.inbox, self.outbox), name=f"pricer-{number}"
            )
            worker.start()
            self.workers.append(worker)
            self.meter.count("workers")

    def submit(self, journeys):
        submitted = 0
        for batch in batches(journeys, self.config.batch_size):
            self.inbox.put(batch)
            self.meter.count("journeys", len(batch))
            submitted += 1
        log.debug("submitted %d batches", submitted)
        return submitted

    def collect(self, expected):
        charges = []
        for _ in range(expected):
            charges.extend(self.outbox.get())
            self.meter.count("batches")
        return sorted(charges, key=lambda charge: charge.number)

    def stop(self):
        for _ in self.workers:
            self.inbox.put(None)
        for worker in self.workers:
            worker.join()
            if worker.exitcode:
                log.warning("%s ended with %s", worker.name, worker.exitcode)
        self.workers.clear()

    def run(self, journeys):
        if not journeys:
            return []
        self.start()
        try:
            expected = self.submit(journeys)
            return self.collect(expected)
        finally:
            self.stop()
