"""Puts rows into a folder: those of a run, outside answers, the published rows, and another folder's."""
