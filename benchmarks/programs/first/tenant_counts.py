import functools
import multiprocessing
import socket
import socketserver
import threading

OPEN_TICKETS = {"main": 7, "acme": 3, "globex": 5}


class Store(socketserver.StreamRequestHandler):
    def handle(self):
        tenant = "main"
        for line in self.rfile:
            command, _, argument = line.decode().strip().partition(" ")
            if command == "USE":
                tenant = argument
            self.wfile.write(f"{OPEN_TICKETS[tenant] if command == 'COUNT' else 'OK'}\n".encode())


@functools.cache
def connect(address):
    return socket.create_connection(address)


def ask(address, command):
    connection = connect(address)
    connection.sendall(command.encode() + b"\n")
    return connection.recv(64).decode().strip()


def report(address, tenant):
    ask(address, f"USE {tenant}")
    print(tenant, ask(address, "COUNT"))


if __name__ == "__main__":
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Store)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = server.server_address
    ask(address, "PING")
    for tenant in ("acme", "globex"):
        job = multiprocessing.Process(target=report, args=(address, tenant))
        job.start()
        job.join()
    print("main", ask(address, "COUNT"))
