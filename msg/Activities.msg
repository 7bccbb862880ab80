# The current beliefs, ten times a second. With every sensor silent it is still sent twice a second.

std_msgs/Header header  # the sensor's time of these beliefs, and the frame of the people

Activity[] activities
uint64[] open_events      # every event that has started and is not yet ended or withdrawn
bool camera_alive         # no activities while this is true: nobody is there. While false: we cannot see
string[] wearables_alive  # each as wearer/placement
