"""A synthetic scene and the simulated rig that films it."""
