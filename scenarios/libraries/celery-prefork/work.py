import shutil
import sys

from celery.contrib.testing.worker import start_worker
from tasks import RESULTS, add, app

if __name__ == "__main__":
    RESULTS.mkdir()
    with start_worker(app, pool=sys.argv[1], concurrency=1, perform_ping_check=False, shutdown_timeout=30):
        print(add.delay(2, 3).get(timeout=40, interval=0.05))
    shutil.rmtree(RESULTS)
