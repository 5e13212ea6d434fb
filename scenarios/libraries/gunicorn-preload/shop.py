import queue
import threading

orders, receipts = queue.Queue(), queue.Queue()


def bill():
    while True:
        receipts.put(b"billed " + orders.get())


threading.Thread(target=bill, daemon=True).start()


def application(environ, start_response):
    orders.put(b"tea")
    receipt = receipts.get(timeout=2)
    start_response("200 OK", [])
    return [receipt]
