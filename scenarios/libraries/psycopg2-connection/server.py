import contextlib
import os
import shutil
import signal
import subprocess
import tempfile


@contextlib.contextmanager
def running():
    """Yields the folder that has the server's socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        user = "nobody" if os.getuid() == 0 else None  # PostgreSQL refuses to run as root
        if user:
            shutil.chown(folder, user)
        create = ["initdb", "--no-sync", "--auth=trust", "--username=postgres", "cluster"]
        subprocess.run(create, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)
        serve = ["postgres", "-D", "cluster", "-k", folder, "--listen_addresses="]
        with subprocess.Popen(serve, cwd=folder, user=user, stderr=subprocess.PIPE, text=True) as server:
            next(line for line in server.stderr if "ready to accept connections" in line)
            try:
                yield folder
            finally:
                server.send_signal(signal.SIGINT)
