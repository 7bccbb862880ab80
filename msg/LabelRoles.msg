# What the model's labels mean to a planner. Latched.

string[] signals  # gestures that are meant for someone, who may be the robot
string[] halts    # those signals that keep the robot away; the others call it
string[] fights   # interactions that a robot should keep away from
