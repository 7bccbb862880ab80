# What the model's labels mean to a planner. Latched.

string[] signals  # gestures that are meant for someone, who may be the robot. They call it, but for these two kinds:
string[] halts    # those signals that keep the robot away
string[] answers  # those signals that reply to the robot
string[] fights   # interactions that a robot should keep away from
