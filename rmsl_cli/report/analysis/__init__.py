"""From records to the numbers that are shown, and the tests on them."""
