# Gravity and the floor, in the camera's optical frame. Latched, and sent when they change.

string SOURCE_TF=tf
string SOURCE_DEPTH=depth      # the floor's plane
string SOURCE_PEOPLE=people    # who stand or walk
string SOURCE_ASSUMED=assumed  # nothing says that the camera is not level

std_msgs/Header header

geometry_msgs/Vector3 up  # a unit vector
string source             # of up
float64[] floor           # its upward unit normal, then the camera's height above it; empty if unknown
bool camera_moves         # and no TF says how, so walking, approaching and departing are not reported
