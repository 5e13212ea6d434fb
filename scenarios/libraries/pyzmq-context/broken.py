import multiprocessing

import zmq


def echo(context, ports):
    with context.socket(zmq.REP) as socket:
        ports.put(socket.bind_to_random_port("tcp://127.0.0.1"))
        socket.send(socket.recv())
    context.term()


if __name__ == "__main__":
    context, ports = zmq.Context(), multiprocessing.SimpleQueue()
    process = multiprocessing.Process(target=echo, args=(context, ports))
    process.start()
    with context.socket(zmq.REQ) as socket:
        socket.connect(f"tcp://127.0.0.1:{ports.get()}")
        socket.send(b"ping")
        print(socket.recv())
    process.join()
