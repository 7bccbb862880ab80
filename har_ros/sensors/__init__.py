"""Driver messages, from rclpy or from a bag, become the core's units and axes here."""
