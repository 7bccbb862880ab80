# One tracked person. Points and directions are in the frame of the People message.

string ZONE_INTIMATE=intimate
string ZONE_PERSONAL=personal
string ZONE_SOCIAL=social
string ZONE_PUBLIC=public

string POSTURE_STANDING=standing
string POSTURE_SITTING=sitting
string POSTURE_LYING=lying
string POSTURE_UNKNOWN=unknown

uint32 id                       # from 1, and never given to anyone else
bool visible                    # false: hidden for the moment, so the pose is the last known one
geometry_msgs/Point position    # midway between the shoulders, in metres
geometry_msgs/Vector3 velocity  # metres a second
float64[36] covariance          # of position and velocity, row by row
Body body                       # smoothed

# Cues from geometry. The robot is at base_link, or else at the camera.
float32 distance_m  # along the ground
string zone         # intimate within 0.45 m, personal within 1.2 m, social within 3.6 m
bool facing_robot
bool approaching_robot
bool reaching_to_robot
string posture      # unknown when hips or knees are out of view
bool hand_raised    # a wrist is above the head
bool pointing       # an arm is stretched out, along this ray:
geometry_msgs/Point pointing_origin
geometry_msgs/Vector3 pointing_direction
