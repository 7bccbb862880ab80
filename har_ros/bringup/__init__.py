"""Start the nodes: which run, how they are wired, and the launch actions and processes that start them."""
