"""One file for each method of building experts, and the learners that they share in `parts`."""
