# How the people in one frame look, sent a few times a second.
# Positions are x, y pairs, as shares of the image's width and height.

std_msgs/Header header            # the colour image's stamp and optical frame
builtin_interfaces/Time received  # when it reached har_ros

sensor_msgs/Image silhouettes  # mono8, small: 255 on people
sensor_msgs/Image flow         # 32FC2 on the same grid: motion in image heights a second
float32[] brisk_at
uint8[] brisk                  # 64 bytes for each position
float32[] sift_at
uint8[] sift                   # 128 bytes for each position
bool has_skeletons             # false: there is no pose model, and the silhouettes are whatever moves
