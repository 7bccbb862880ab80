"""Fit what is made of the image model's embeddings. The model itself is never trained."""
