"""The camera path: from pixels and depth to people, and on to events."""
