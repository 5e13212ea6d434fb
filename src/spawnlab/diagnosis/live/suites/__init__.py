"""What a test suite needs beyond a program: a verdict for each test, and runs of only some of them."""
