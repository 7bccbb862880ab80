# The settings that are changed most often, with their defaults. docs/settings.md lists them all.
# Copy this file and pass it as `params_file:=` to a launch file, or as `--params` to `har`.
# A launch argument that is given wins over this file.

/**/camera:
  ros__parameters:
    max_side_px: 320          # images are shrunk to this; raise it together with pose_side_px
    max_skew_s: 0.03          # colour and depth pair when their stamps are this close

/**/body:
  ros__parameters:
    pose: auto                # body markers while they arrive, else the pose network; or movenet, markers, none
    pose_model: ""            # empty: HAR_POSE_MODEL, else the download that `har fetch-model` caches
    pose_side_px: 256         # more finds smaller, further people; time grows with its square
    hand_looks_hz: 16.0       # for all hands together; 0 switches hands off
    image_looks_hz: 0.333     # the image model's budget; 0 switches it off

/**/imu:
  ros__parameters:
    topics: [/wearable/imu]   # one for each wearable; no other IMU is ever used
    placements: [""]          # such as right_wrist; empty: as the frame_id says, else right_wrist
    acceleration_unit: m/s^2  # or g
    rotation_unit: rad/s      # or deg/s

/**/tracker:
  ros__parameters:
    fixed_frame: ""           # empty: odom if TF leads there, else the camera's frame
    lost_s: 0.7               # an unseen person is dropped after this long
    hidden_s: 3.0             # ...or this long, when behind or in the arms of another
    areas: [""]               # such as ["kitchen: 0 0, 2 0, 2 3, 0 3", "bed: 4 1, 6 1, 6 2, 4 2"], in the fixed frame

/**/recognizer:
  ros__parameters:
    enabled_labels: [""]      # such as [wave, handshake, push], or [all]; empty: the default ones
    start_belief: 0.7         # less is earlier, and wrong more often
    fight_belief: 0.85        # the same for kick, punch and push
    worn_by: [""]             # such as [wearable=nearest]; empty: found by comparing motion
