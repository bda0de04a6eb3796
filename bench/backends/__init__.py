"""How a locator is described, placed, executed and stopped: built in, remote, or the user's own."""
