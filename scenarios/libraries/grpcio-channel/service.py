import os
from concurrent.futures import ThreadPoolExecutor

os.environ["GRPC_VERBOSITY"] = "ERROR"  # else a line about the shutdown is logged in only some runs

import grpc


def start():
    shout = grpc.unary_unary_rpc_method_handler(lambda request, context: request.upper())
    server = grpc.server(
        ThreadPoolExecutor(1), [grpc.method_handlers_generic_handler("Text", {"Shout": shout})]
    )
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    return server, port


def connect(port):
    return grpc.insecure_channel(f"ipv4:127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)])
