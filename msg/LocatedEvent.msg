# Each phase of an event, with where it happens.

ActivityEvent event
bool has_position             # false for a wearer out of view, and for the room
geometry_msgs/Point position  # midway between its people, or where they last were; in the frame of the event's header
string[] areas                # those that its people were in when it started, or are in now
