import multiprocessing
import socket


def idle(done):
    done.wait()


if __name__ == "__main__":
    done = multiprocessing.Event()
    child = multiprocessing.Process(target=idle, args=(done,), daemon=True)
    child.start()
    client, server = socket.socketpair()
    server.close()
    client.settimeout(0.3)
    print("the end of the reply:", client.recv(1))
    done.set()
    child.join()
