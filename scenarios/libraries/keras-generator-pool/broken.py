import os

# The enqueuer needs no backend, so take the lightest and let it compile nothing.
os.environ.update(KERAS_BACKEND="theano", THEANO_FLAGS="cxx=,blas.ldflags=")

from keras.utils.data_utils import GeneratorEnqueuer


def annotations():
    while True:
        yield ["image.jpg", "cat"]


if __name__ == "__main__":
    enqueuer = GeneratorEnqueuer(annotations(), use_multiprocessing=True)
    enqueuer.start(workers=1, max_queue_size=2)
    print("first batch:", next(enqueuer.get()))
    enqueuer.stop()
