"""From the public data sets to a model."""
