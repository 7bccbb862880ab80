"""The model folder, and the experts in it. This only loads and predicts; `teaching` and `lab` write what it reads."""
