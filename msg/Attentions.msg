# Everyone's attention, ten times a second.

std_msgs/Header header  # as that of People

Attention[] people
PlacedEvent[] events  # those that are open or ended in the last five seconds, and whose people were seen
