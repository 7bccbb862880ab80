# An activity started, ended or was withdrawn. Every start is followed by exactly one of the other two.

string STARTED=started
string ENDED=ended
string WITHDRAWN=withdrawn

string ACTION=action
string INTERACTION=interaction

uint32 NO_ACTOR=0

std_msgs/Header header  # the sensor's time of this phase, and the frame of the people

uint64 id           # the same for all phases of one event
string phase        # withdrawn: the start was a mistake
string kind
string label
float32 confidence  # the probability that the label is right

uint32[] people   # ids as in People; empty when no track is known
uint32 actor      # who pushes, who approaches; none in a mutual interaction
string[] wearers  # names, which outlast track ids
string[] sensors  # what spoke: camera, appearance, image, and placements such as right_wrist

builtin_interfaces/Time start
builtin_interfaces/Time end         # so far, in the started phase
builtin_interfaces/Time first_seen  # when the event was started
