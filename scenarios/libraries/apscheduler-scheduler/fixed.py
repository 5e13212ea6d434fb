import multiprocessing
import threading
from datetime import datetime, timezone

from apscheduler.schedulers.background import BackgroundScheduler


def run_once():
    scheduler = BackgroundScheduler(timezone=timezone.utc)
    done = threading.Event()
    scheduler.add_job(
        done.set, "interval", hours=1, next_run_time=datetime.now(timezone.utc), misfire_grace_time=None
    )
    scheduler.start()
    print("the job ran:", done.wait(30))
    scheduler.shutdown()


if __name__ == "__main__":
    process = multiprocessing.Process(target=run_once)
    process.start()
    process.join()
