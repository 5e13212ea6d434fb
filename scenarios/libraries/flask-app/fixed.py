import multiprocessing

import loopback
from flask import Flask

app = Flask("shop")


@app.route("/")
def front_page():
    return "open"


def serve(port):
    app.run(loopback.HOST, port)


if __name__ == "__main__":
    port = loopback.free_port()
    server = multiprocessing.Process(target=serve, args=(port,))
    server.start()
    print(loopback.get(port, server.is_alive))
    server.terminate()
    server.join()
