"""Synthetic motion that shows nothing, for a class to be learned against."""
