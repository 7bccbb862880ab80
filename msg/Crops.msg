# The crops that stand: when they change, and five times a second while there are any.

std_msgs/Header header            # the colour image's stamp and optical frame
builtin_interfaces/Time received  # when it reached har_ros

Crop[] crops
