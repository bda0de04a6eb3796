"""The tuning table of reports/speed/tuning.md: our neural path beside other ways to run the same model."""
