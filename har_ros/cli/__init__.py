"""The `har` command."""
