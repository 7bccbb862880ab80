"""From tracked people and wearables to beliefs and events."""
