import multiprocessing

import networkx as nx


def show_order(steps):
    print(list(nx.topological_sort(steps)))


if __name__ == "__main__":
    recipe = nx.DiGraph([("mix", "bake"), ("bake", "serve")])
    process = multiprocessing.Process(target=show_order, args=(recipe.subgraph(["mix", "bake"]),))
    process.start()
    process.join()
