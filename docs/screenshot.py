"""Takes the README's picture of a report: screenshot.py PAGE PICTURE."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1500, "height": 860})
    page.goto(Path(sys.argv[1]).resolve().as_uri() + "#differ=1")
    page.screenshot(path=sys.argv[2])
