# Where everyone looks.

std_msgs/Header header  # the same as that of People

Head[] heads
