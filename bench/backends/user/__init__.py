"""A user's locator. Each use of it gets a new process, and this one never imports it."""
