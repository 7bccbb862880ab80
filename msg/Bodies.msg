# The skeletons in one frame. Sent for every frame that is searched, also when there are none.

std_msgs/Header header            # the sensor's stamp and optical frame
builtin_interfaces/Time received  # when the input reached har_ros

Body[] bodies
Lens lens       # of the image that they were found in
bool after_cut  # the view changed at once, so nobody carries over from the frame before
