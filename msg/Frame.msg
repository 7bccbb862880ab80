# Colour and depth of one moment: paired, shrunk and filtered.

std_msgs/Header header            # the colour image's stamp and optical frame
builtin_interfaces/Time received  # when it reached the camera node
uint64 sequence                   # counts frames, so that a subscriber can count what it missed

sensor_msgs/Image colour   # bgr8
sensor_msgs/Image channel  # mono8: the chosen channel of hue, saturation and intensity
sensor_msgs/Image depth    # 32FC1 metres on the colour grid, NaN where invalid; empty without depth
Lens lens
