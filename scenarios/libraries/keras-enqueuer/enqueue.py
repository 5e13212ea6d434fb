import os

# The enqueuer needs no backend, so take the lightest and let it compile nothing.
os.environ.update(KERAS_BACKEND="theano", THEANO_FLAGS="cxx=,blas.ldflags=")

from keras.utils.data_utils import GeneratorEnqueuer


class Batches:
    """Endless, and picklable: whatever fails is the library's doing."""

    def __next__(self):
        return [0.5, 0.5]


if __name__ == "__main__":
    enqueuer = GeneratorEnqueuer(Batches(), use_multiprocessing=True)
    enqueuer.start(workers=1, max_queue_size=2)
    print("first batch:", next(enqueuer.get()))
    enqueuer.stop()
