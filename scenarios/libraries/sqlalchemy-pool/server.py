import asyncio
import socket
import threading


def start():
    from mysql_mimic import MysqlServer

    listener = socket.create_server(("127.0.0.1", 0))
    serving = MysqlServer().serve_forever(sock=listener, port=None)
    threading.Thread(target=asyncio.run, args=(serving,), daemon=True).start()
    return listener.getsockname()[1]
