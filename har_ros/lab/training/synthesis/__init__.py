"""The synthetic data set: examples of our labels, animated on real poses."""
