"""Draw untrimmed, augmented training samples from examples."""
