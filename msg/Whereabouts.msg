# Which areas everyone is in, for each frame.

std_msgs/Header header  # as that of People

Whereabout[] people
