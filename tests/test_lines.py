"""Which lines differ between two sets of runs, once what differs between repeats is set aside."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spawnlab.verdict.lines import steady_difference


def difference(left, right, by_itself=None):
    """Each side is its runs, and `/` ends a line."""
    sides = ([lambda run=run: ((x, x) for x in run.split("/")) for run in side] for side in (left, right))
    found = steady_difference(*sides, by_itself)
    return found and (found.kind, "/".join(found.left), "/".join(found.right))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (["a 1", "a 1"], ["a 2", "a 2"], ("content", "a 1", "a 2")),
        (["a,b", "a,b"], ["a;b", "a;b"], ("content", "a,b", "a;b")),
        (["a  b", "a  b"], ["a b", "a b"], ("content", "a  b", "a b")),
        (["-1", "-1"], ["1", "1"], ("content", "-1", "1")),
        (["a/b", "a/b"], ["a", "a"], ("content", "b", "")),
        (["a", "a"], ["a/a", "a/a"], ("repeats", "", "a")),
        (["a/b", "a/b"], ["b/a", "b/a"], ("order", "a/b", "b/a")),
        (["id 71 n 1", "id 45 n 1"], ["id 13 n 2", "id 99 n 2"], ("content", "id 71 n 1", "id 13 n 2")),
        (["id 71", "id 45"], ["id 13", "id 99"], None),
        (["id 71", "id 71"], ["id 13", "id 99"], None),
        (["key qwe", "key rty"], ["key uio", "key asd"], None),
        (["id a2c1-51fe", "id ee05-61e1"], ["id 730e-2890", "id b40f-de89"], None),
        (["id a2c1-51fe", "id ee05-61e1"], ["id 7307-de89", "id b40f-ce89"], None),
        (["a/b", "b/a"], ["b/a", "b/a"], None),
        (["w1 t1/w2 t2", "w1 t2/w2 t1"], ["w1 t2/w2 t1", "w1 t2/w2 t1"], None),
        (["tick/tick", "tick"], ["tick/tick/tick", "tick"], None),
    ],
)
def test_the_difference(left, right, expected):
    assert difference(left, right) == expected


@pytest.mark.parametrize(
    ("several", "one", "differs"),
    [
        (["1: Ann Lee", "1: Bo Kim"], "1: Cy Poe DDS", False),
        (["(Ann Lee, a2c1)", "(Bo Kim, 51fe)"], "(Mr. Cy Poe Jr., 730e)", False),
        (["far old red barn", "one new wet road"], "two hills", False),
        (["1: Ann Lee", "1: Bo Kim"], "2: Cy Poe DDS", True),
        (["1: Ann Lee", "1: Bo Kim"], "1: None", True),
        (["1: Ann Lee", "1: Bo Kim"], "1: Cy Poe/timed out", True),
        (["all went well 3", "all went well 5"], "it timed out again 4", True),
        (["done 1.2", "done 3.4"], "done with no result", True),
    ],
)
def test_a_random_phrase_may_have_another_length_in_one_run(several, one, differs):
    assert bool(difference(several, [one], "right")) is differs
    assert bool(difference([one], several, "left")) is differs


LINES = st.lists(st.text("ab1 ,.-", max_size=8), min_size=1, max_size=6)


@given(LINES, LINES)
def test_runs_that_repeat_exactly_differ_exactly_if_their_text_does(ours, theirs):
    ours, theirs = "/".join(ours), "/".join(theirs)
    assert bool(difference([ours] * 2, [theirs] * 2)) == (ours != theirs)
