# The wearables that the imu node listens to. Latched, for the player and the recorder.

string[] topics      # as in its settings, without the robot's namespace
string[] placements  # likewise; empty when they are left to each message's frame_id
