"""Play a bag, a video or the simulated rig into the live graph."""
