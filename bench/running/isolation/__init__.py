"""A user's locator runs in a process of its own. What was given from Python is copied there."""
