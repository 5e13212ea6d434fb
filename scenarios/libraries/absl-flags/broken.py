import multiprocessing

from absl import app, flags

FLAGS = flags.FLAGS
flags.DEFINE_integer("width", 6, "The width of a label.")


def label(number):
    return str(number).zfill(FLAGS.width)


def main(argv):
    with multiprocessing.Pool(1) as pool:
        print(pool.map(label, [7, 42]))


if __name__ == "__main__":
    app.run(main)
