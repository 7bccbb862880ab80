# One skeleton. Left and right are the person's own.

uint8 HEAD=0
uint8 LEFT_SHOULDER=1
uint8 RIGHT_SHOULDER=2
uint8 LEFT_ELBOW=3
uint8 RIGHT_ELBOW=4
uint8 LEFT_WRIST=5
uint8 RIGHT_WRIST=6
uint8 LEFT_HIP=7
uint8 RIGHT_HIP=8
uint8 LEFT_KNEE=9
uint8 RIGHT_KNEE=10
uint8 LEFT_ANKLE=11
uint8 RIGHT_ANKLE=12

int64 NO_SOURCE_ID=-1

geometry_msgs/Point[13] joints  # metres; NaN where a joint is not seen
float32[13] confidence          # 0 to 1
bool has_depth                  # false: depths are guessed from the pose, for someone of average size
float32[] clothing              # blue, green, red of trunk, thighs, upper arms, forearms and shins; empty without an image
int64 source_id -1              # the id that the camera's own body tracker gave it
