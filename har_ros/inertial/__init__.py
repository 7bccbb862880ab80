"""From a wearable's samples to evenly sampled windows."""
