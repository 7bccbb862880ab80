"""The synthetic data set: motions animated on real poses, and what they mean in our labels."""
