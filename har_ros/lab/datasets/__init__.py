"""Public data sets, read as their authors publish them."""
