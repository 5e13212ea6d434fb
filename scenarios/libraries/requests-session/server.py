import socketserver
import threading
from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    """Answers with the path of the first request on this connection."""

    protocol_version = "HTTP/1.1"
    first_path = None

    def do_GET(self):
        self.first_path = self.first_path or self.path
        self.send_response(200)
        self.send_header("Content-Length", len(self.first_path))
        self.end_headers()
        self.wfile.write(self.first_path.encode())

    def log_message(self, *parts):
        pass


def start():
    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_address[1]}"
