"""The tuning table of docs/speed.md: our neural path beside other ways to run the same model."""
