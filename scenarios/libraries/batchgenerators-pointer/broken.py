import ctypes

from batchgenerators.dataloading.data_loader import SlimDataLoaderBase
from batchgenerators.dataloading.multi_threaded_augmenter import MultiThreadedAugmenter


class Scan:
    def __init__(self, depth):
        self.depth = depth
        self.handle = ctypes.pointer(ctypes.c_int(depth))


class ScanLoader(SlimDataLoaderBase):
    def generate_train_batch(self):
        return {"depths": [scan.handle.contents.value for scan in self._data]}


if __name__ == "__main__":
    augmenter = MultiThreadedAugmenter(ScanLoader([Scan(64)], batch_size=1), None, num_processes=1)
    print("first batch:", next(augmenter))
    augmenter._finish()
