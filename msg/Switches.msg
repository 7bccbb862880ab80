# The room's std_msgs/Bool topics that the recognizer listens to, latched. The recorder and the player read it.

string[] topics
