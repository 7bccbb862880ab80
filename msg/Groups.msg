# The groups, ten times a second, also when there are none.

std_msgs/Header header  # as that of People

Group[] groups
