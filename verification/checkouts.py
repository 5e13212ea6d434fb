"""The repository as a job sees it."""

import shutil
from pathlib import Path

from spawnlab.project.files import project_files

REPOSITORY = Path(__file__).parent.parent


def check_out(folder):
    for name in project_files(REPOSITORY):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / name, folder / name)
    return folder
