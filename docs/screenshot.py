"""Takes the README's picture of a report: screenshot.py PAGE PICTURE."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1360, "height": 900})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    windows = page.locator(".view:visible thead th", has_text="Windows")
    expect(windows, "the picture must show Windows, or Wine in its place").to_be_in_viewport(ratio=1)
    page.screenshot(path=sys.argv[2])
