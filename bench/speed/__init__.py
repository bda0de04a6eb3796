"""Fair timing: what `punbench speed` measures, on which texts, and where it keeps the figures."""
