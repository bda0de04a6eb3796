"""A request becomes stored rows. `runner.run` goes through every step, so start there."""
