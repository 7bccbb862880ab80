# Someone who needs help. It lasts until they are seen up, their wearable walks, or it is acknowledged.

uint64 id         # that of the event that raised it
string label      # the latest of fall and on_floor
uint32 person     # as in People; 0 if no track is known
string[] wearers

builtin_interfaces/Time since
bool observed  # the camera still sees them or their place, or their wearable still sends

bool has_position
string frame_id
geometry_msgs/Point position  # where they were last seen
string[] areas
