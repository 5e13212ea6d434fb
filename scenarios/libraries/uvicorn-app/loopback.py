import http.client
import socket
import time

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def get(port, is_starting):
    """The front page, as soon as the server listens."""
    while True:
        connection = http.client.HTTPConnection(HOST, port)
        try:
            connection.request("GET", "/")
            return connection.getresponse().read().decode()
        except ConnectionRefusedError:
            if not is_starting():
                raise
            time.sleep(0.05)
        finally:
            connection.close()
