from pathlib import Path

from celery import Celery

RESULTS = Path("results").absolute()
app = Celery("tasks", broker="memory://", backend=RESULTS.as_uri())
app.conf.broker_transport_options = {"polling_interval": 0.05}


@app.task
def add(left, right):
    return left + right
