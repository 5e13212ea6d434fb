import multiprocessing

import postage


def waive_postage():
    postage.PRICE_PER_KILO = 0


def test_free_postage():
    with multiprocessing.Pool(1, waive_postage) as pool:
        assert pool.map(postage.cost, [1, 5]) == [0, 0]
