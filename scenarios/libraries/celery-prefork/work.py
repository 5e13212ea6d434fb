import logging
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

from celery.signals import worker_ready
from celery.worker import state
from tasks import RESULTS, add, app


def call():
    try:
        return add.delay(2, 3).get(timeout=60, interval=0.05, disable_sync_subtasks=False)
    finally:
        state.should_stop = 0  # as Celery's handler of SIGTERM does


if __name__ == "__main__":
    logging.disable(logging.WARNING)  # their times differ in every run
    RESULTS.mkdir()
    with ThreadPoolExecutor(1) as client:
        calls = []
        worker_ready.connect(lambda **details: calls.append(client.submit(call)), weak=False)
        app.Worker(pool=sys.argv[1], concurrency=1, quiet=True, redirect_stdouts=False).start()
    shutil.rmtree(RESULTS)
    print(calls[0].result())
