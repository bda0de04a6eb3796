"""The papers' ablations: `studies.toml` lists them, `study` runs them and `page` writes them."""
