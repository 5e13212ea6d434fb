from dpu_utils.utils.iterators import DoubleBufferedIterator

if __name__ == "__main__":
    graphs = [{"nodes": 3}, {"nodes": 5}]
    for graph in DoubleBufferedIterator(graphs):
        print("training on", graph["nodes"], "nodes")
