"""What experts see: evidence aligned in time, its recent history, and the features computed from that."""
