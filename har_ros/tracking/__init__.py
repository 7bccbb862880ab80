"""From skeletons in one frame to people who last."""
