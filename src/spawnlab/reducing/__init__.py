"""The parts of `reduce`: the rewrites that shrink a program, and the test of whether it still fails."""
