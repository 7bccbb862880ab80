# The hands that are being looked at: those that are lifted, and large enough in the image.

std_msgs/Header header  # the same as that of People

Hand[] hands
