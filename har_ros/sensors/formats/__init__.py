"""Other packages' skeleton messages, one file for each. They are read by their fields, live and in bags alike."""
