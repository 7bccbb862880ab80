# Keeps Nav2 out of people's personal space and out of groups. Merge this into each costmap's parameters, and add
# people_layer to its `plugins`, before inflation_layer. An approach pose is 0.74 m clear of all that is marked, so it
# stays reachable for a robot_radius of up to 0.65 m, and costs nothing with an inflation_radius of up to 0.65 m.

people_layer:  # a layer of its own, because each cloud clears all that is in it
  plugin: nav2_costmap_2d::ObstacleLayer
  combination_method: 1  # the maximum, so that no other layer's obstacle is cleared
  min_obstacle_height: -1.0
  max_obstacle_height: 5.0  # the points are at the camera's height
  observation_sources: space
  space:
    topic: /har/space
    data_type: PointCloud2
    marking: true
    clearing: true
    min_obstacle_height: -1.0
    max_obstacle_height: 5.0
    obstacle_max_range: 8.0  # a ring of points at 10 m is never marked...
    raytrace_max_range: 12.0  # ...but the rays to it clear wherever people were before
