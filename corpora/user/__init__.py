"""A user's corpus file: one reader per format, and `load`, which checks and splits what they read."""
