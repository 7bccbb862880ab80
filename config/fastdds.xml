<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS's usual 0.5 MB of shared memory is smaller than one image, so half of them get lost.
     Only a process that sends images needs this profile, such as a camera driver that you start yourself.
     Three such segments fit Docker's default /dev/shm of 64 MB. It adds no network transport, so
     ROS_AUTOMATIC_DISCOVERY_RANGE keeps its meaning. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_shared_memory</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="har_ros" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_shared_memory</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
