"""What a robot never needs: the data sets, full training with its methods, and benchmarks."""
