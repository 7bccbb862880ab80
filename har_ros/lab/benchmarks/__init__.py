"""The protocols of `har benchmark`. Each takes a `Bench` and returns its figures."""
