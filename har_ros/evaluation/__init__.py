"""Scores, reports and benchmark protocols."""
