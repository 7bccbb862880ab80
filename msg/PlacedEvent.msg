# An event, and where it happens.

ActivityEvent event           # its latest phase
geometry_msgs/Point position  # midway between its people; where they last were, once it has ended or they are gone
bool at_robot                 # a gesture that was aimed at the robot, and not at someone else
