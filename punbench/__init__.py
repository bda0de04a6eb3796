"""A benchmark for pun location."""
