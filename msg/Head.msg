# Where one person looks.

uint32 person                    # the id, as in People
geometry_msgs/Vector3 direction  # a unit vector, or zero if unknown
bool looking_at_robot            # the head is turned to within 30 degrees of the camera
bool from_face                   # false: no face shows it, so both follow the trunk
