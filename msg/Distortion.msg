# The distortion of the images that a Lens describes, as in sensor_msgs/CameraInfo.

string model            # plumb_bob, rational_polynomial or equidistant; empty for none
float64[] coefficients
