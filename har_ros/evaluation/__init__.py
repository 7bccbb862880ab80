"""Scores of clips, streams and recordings, and their reports."""
