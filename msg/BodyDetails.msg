# What Bodies has no fields for. It is sent just before the Bodies of the same stamp, if there is anything to say.

std_msgs/Header header

Hand[] hands  # `person` is an index into those bodies
Head[] heads  # likewise. Only `direction` is set
