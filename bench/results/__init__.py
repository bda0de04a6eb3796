"""What a run stores: rows, predictions, answer keys and speed records, and the folder that holds them."""
