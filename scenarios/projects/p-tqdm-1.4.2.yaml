package: p-tqdm==1.4.2
summary: It maps a function over a pool of pathos, with a progress bar.
tags: [projects]
tests: ["tests/test_p_tqdm.py::Test_p_map"]
keyword: test_one_list or test_two_lists
