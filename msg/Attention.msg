# What one person attends to, and how to go to them. The robot is at base_link, or else at the camera.

uint8 UNKNOWN=0      # ROS4HRI's levels of engagement
uint8 DISENGAGED=1
uint8 ENGAGING=2     # they face the robot within 3.6 m, and approach it or stay
uint8 ENGAGED=3      # they have called it by a gesture, or stood facing it within 2.2 m for 1.5 s, in no group
uint8 DISENGAGING=4  # they were engaged, and turned away a second ago

uint32 id                      # as in People
geometry_msgs/Point position   # likewise
geometry_msgs/Vector3 heading  # the way their trunk faces: a level unit vector, or zero if unknown
float32 heading_deviation_rad
uint8 engagement
float32 engaged_s        # for how long; 0 if they are not
float32 on_floor_s       # likewise
string gesture_at_robot  # one of LabelRoles.signals, such as wave or stop, while it is aimed at the robot; else empty
uint32 group_id          # as in Groups; 0 for none

bool has_offered_hand
geometry_msgs/Point offered_hand  # the wrist that is held out to the robot
bool has_pointed_at
geometry_msgs/Point pointed_at    # where their pointing ray meets the floor, if that is known and within 10 m
bool has_approach                 # false after a stop, until they call again or fall
geometry_msgs/Pose approach       # 1.2 m or more away, in front if that is free, outside groups and obstacles; x faces them
