"""From stored predictions to measures, intervals and paired tests."""
