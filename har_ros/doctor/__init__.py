"""`har doctor`: what is wrong with a live graph or a recording, and how to mend it."""
