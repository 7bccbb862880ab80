# A coarse picture of the room, once a second. It shows when the place of someone who was on the floor is empty.

std_msgs/Header header            # the colour image's stamp and optical frame
builtin_interfaces/Time received  # when it reached har_ros

sensor_msgs/Image grey   # mono8, 64 pixels along its longer side
sensor_msgs/Image depth  # 32FC1 metres on the same grid, NaN where invalid; empty without depth
Lens lens                # of that grid

float64[] edge_angle_rad  # of the room's verticals, clockwise from the image's up, but for quarter turns; else empty
