"""Files in and out: bags, videos, labels and events."""
