import multiprocessing

import service


def shout(port, text):
    with service.connect(port) as channel:
        return channel.unary_unary("/Text/Shout")(text, timeout=30)


if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        server, port = service.start()
        print(pool.apply(shout, (port, b"hello")))
        server.stop(None).wait()
