"""What a planner wants to know of the people around a robot."""
