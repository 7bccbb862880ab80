# One hand that is being looked at.

uint8 LEFT=0
uint8 RIGHT=1

string OPEN=open
string FIST=fist
string INDEX=index
string THUMB_UP=thumb_up
string THUMB_DOWN=thumb_down
string OTHER=other

uint32 person               # the id, as in People
uint8 side                  # the person's own
string shape                # other, unless one shape is clearly the likeliest
float32[6] probabilities    # of the shapes, in the order above
float32 relaxed             # the probability of a hand at rest, which is a part of other
float32[63] points          # x, y and z of 21 points in MediaPipe's order, in metres
geometry_msgs/Vector3 palm  # the unit direction in which the palm faces
