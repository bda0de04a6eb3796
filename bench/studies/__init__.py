"""Looking inside a result: ablation, error analysis and the audit of leakage."""
