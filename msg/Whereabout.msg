# The areas that one person is in.

uint32 person  # as in People
string[] areas
