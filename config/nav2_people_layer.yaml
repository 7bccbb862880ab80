# Keeps Nav2 out of people's personal space and out of groups. Merge this into each costmap's parameters, and add
# people_layer to its `plugins`, before inflation_layer. An approach pose is 0.74 m clear of all that is marked, so it
# stays reachable for a robot_radius of up to 0.65 m, and costs nothing with an inflation_radius of up to 0.65 m.

people_layer:  # a layer of its own, so that its rays clear no other sensor's obstacles
  plugin: nav2_costmap_2d::ObstacleLayer
  combination_method: 1  # the maximum. With 2, Humble marks nobody, and later releases nobody in unknown space
  min_obstacle_height: -1.0
  max_obstacle_height: 5.0  # the points are at the camera's height
  observation_sources: space vacated
  space:
    topic: /har/space
    data_type: PointCloud2
    marking: true
    clearing: false
    min_obstacle_height: -1.0
    max_obstacle_height: 5.0
    obstacle_max_range: 8.0  # the cloud's ring of points at 10 m must not be marked
  vacated:
    topic: /har/vacated
    data_type: PointCloud2
    marking: false
    clearing: true
    min_obstacle_height: -1.0
    max_obstacle_height: 5.0
    raytrace_max_range: 20.0  # the robot may have driven on
