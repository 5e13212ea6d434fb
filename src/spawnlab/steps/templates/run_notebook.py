# Runs in the checked environment, as `python -c`. It prints what the cells print, and saves nothing.
import json
import re
import sys
from pathlib import Path

import nbclient
import nbformat


class Client(nbclient.NotebookClient):
    def output(self, outs, msg, display_id, cell_index):
        content = msg["content"]
        if msg["msg_type"] == "stream":
            getattr(sys, content["name"]).write(content["text"])
        elif "text/plain" in content.get("data", ()):
            print(content["data"]["text/plain"])
        return super().output(outs, msg, display_id, cell_index)


path = Path(sys.argv[1])
notebook = nbformat.reads(json.dumps(json.loads(path.read_bytes())), as_version=4)  # in any UTF
client = Client(notebook, timeout=None, resources={"metadata": {"path": str(path.parent)}})
# The kernel is this Python's own, whichever one the notebook was saved with.
client.km = client.create_kernel_manager()
client.km.kernel_name = "python3"
client.km.kernel_spec_manager.kernel_dirs = []
try:
    client.execute(cleanup_kc=True)
except nbclient.exceptions.CellExecutionError as error:
    sys.exit(re.sub(r"\x1b\[[\d;]*m", "", str(error)))
