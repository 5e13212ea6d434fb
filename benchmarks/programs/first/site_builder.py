import html
import shutil
from multiprocessing import Pool
from pathlib import Path

OUT = Path("public")
shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir(exist_ok=True)

PAGES = {
    "index": "Welcome to the allotment society",
    "plots": "Plots & waiting list",
    "events": "Seed swap on Saturday",
}


def render(name):
    return name, f'<link rel="stylesheet" href="site.css"><h1>{html.escape(PAGES[name])}</h1>\n'


def build():
    (OUT / "site.css").write_text("h1 { color: seagreen }\n")
    with Pool(1) as pool:
        rendered = pool.map(render, PAGES)
    for name, text in rendered:
        (OUT / f"{name}.html").write_text(text)
    print(f"built {len(rendered)} pages in {OUT}/")


if __name__ == "__main__":
    build()
