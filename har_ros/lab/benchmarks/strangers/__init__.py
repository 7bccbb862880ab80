"""The headline: the shipped recipe with default settings, through the whole pipeline, on labs that it never saw."""
