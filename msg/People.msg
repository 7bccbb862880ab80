# Everyone who is tracked. Sent for every frame, also when nobody is there.

std_msgs/Header header            # the sensor's stamp; its optical frame, or the fixed frame
builtin_interfaces/Time received  # when the input reached har_ros

Person[] people
bool in_fixed_frame        # true: the frame has z up and does not move with the robot
geometry_msgs/Pose camera  # the optical frame's pose in the header's frame
Lens lens                  # of the image that they were found in
