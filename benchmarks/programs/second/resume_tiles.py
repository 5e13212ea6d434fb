import os
from multiprocessing import Pool

CACHE = "tiles"
PER_RUN = 4
os.makedirs(CACHE, exist_ok=True)


def tile_path(tile):
    return os.path.join(CACHE, "{}_{}.pgm".format(*tile))


def render(tile):
    x, y = tile
    partial = f"{tile_path(tile)}.{os.getpid()}"
    with open(partial, "x") as out:
        out.write(f"P2 2 1 255 {x * 40} {y * 40}\n")
    os.replace(partial, tile_path(tile))
    return tile


if __name__ == "__main__":
    wanted = [(x, y) for x in range(6) for y in range(6)]
    todo = [tile for tile in wanted if not os.path.exists(tile_path(tile))]
    with Pool(2) as pool:
        rendered = pool.map(render, todo[:PER_RUN])
    print(f"{len(wanted) - len(todo)} cached, rendered {rendered}, {len(todo) - len(rendered)} to go")
