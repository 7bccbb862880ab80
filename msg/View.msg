# What a frame shows beside its bodies. Sent for each frame that was not searched for bodies, and with news.

std_msgs/Header header            # the colour image's stamp and optical frame
builtin_interfaces/Time received  # when it reached har_ros

builtin_interfaces/Time searched  # the stamp of the last frame that was searched
bool was_searched                 # false: no Bodies are sent for this frame, and people carry on as they were
bool camera_moves                 # judging by the background
float64[] floor                   # found in the depth image, as in Ground; else empty
