"""Each gallery's models: training, activating, and the index that serves them."""
