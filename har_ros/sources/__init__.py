"""One file for each kind of evidence: how it is put on the clock, whom it speaks of, and what its experts are given."""
