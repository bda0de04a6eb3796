"""What every encoder model shares: word alignment, batching, the training loop."""
