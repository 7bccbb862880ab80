# About 0.1 s of one wearable, resampled to 50 Hz.

std_msgs/Header header            # the last sample's stamp, and the wearable's frame
builtin_interfaces/Time received  # when that sample reached har_ros

string wearer
string placement      # such as right_wrist
float64[] samples     # six for each: acceleration x, y, z in m/s^2, then angular velocity x, y, z in rad/s
float64[6] mean
float64[6] deviation
