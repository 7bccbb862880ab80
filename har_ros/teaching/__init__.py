"""Teach a model a user's own classes. This needs neither PyTorch nor the public data."""
