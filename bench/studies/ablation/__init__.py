"""Ablations, the papers' and our own: `studies.toml` lists them, `study` runs them and `page` writes them."""
