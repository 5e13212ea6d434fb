import multiprocessing

import postage


def test_free_postage(monkeypatch):
    monkeypatch.setattr(postage, "PRICE_PER_KILO", 0)
    with multiprocessing.Pool(1) as pool:
        assert pool.map(postage.cost, [1, 5]) == [0, 0]
