import http.client
import socket
import subprocess
import sys

with socket.create_server(("127.0.0.1", 0)) as listener:
    command = [sys.executable, "-m", "gunicorn", f"--bind=fd://{listener.fileno()}", "--no-control-socket"]
    server = subprocess.Popen([*command, *sys.argv[1:], "shop"], pass_fds=[listener.fileno()])
    try:
        connection = http.client.HTTPConnection(*listener.getsockname())
        connection.request("GET", "/")
        response = connection.getresponse()
        print(response.status, response.read())
        connection.close()
    finally:
        server.terminate()
        server.wait()
sys.exit(response.status != 200)
