import mimetypes
from concurrent.futures import ProcessPoolExecutor, wait

ASSETS = ["index.html", "tiles/city.vtile", "logo.png", "tiles/coast.vtile"]


def headers_for(name):
    kind, _ = mimetypes.guess_type(name)
    return {
        "Key": name,
        "Content-Type": kind or "application/octet-stream",
        "Cache-Control": "no-cache" if kind == "text/html" else "max-age=86400",
    }


def deploy(assets):
    mimetypes.add_type("application/vnd.mapbox-vector-tile", ".vtile")
    with ProcessPoolExecutor(2) as executor:
        done, pending = wait([executor.submit(headers_for, name) for name in assets])
    print(f"dry run: {len(done)} prepared, {len(pending)} pending")


if __name__ == "__main__":
    deploy(ASSETS)
