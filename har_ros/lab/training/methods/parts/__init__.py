"""Learners that several methods are built from."""
