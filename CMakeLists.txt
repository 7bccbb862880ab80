cmake_minimum_required(VERSION 3.20)
project(har_ros)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
set(message_dependencies action_msgs builtin_interfaces geometry_msgs sensor_msgs std_msgs)
foreach(package ${message_dependencies})
  find_package(${package} REQUIRED)
endforeach()

file(GLOB messages RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(har_ros ${messages} DEPENDENCIES ${message_dependencies})

# rosidl owns the Python package and its __init__.py, so our code is installed into it.
ament_get_python_install_dir(python_dir)
file(GLOB entries CONFIGURE_DEPENDS har_ros/[a-z]*)
foreach(entry ${entries})
  if(IS_DIRECTORY ${entry})
    install(DIRECTORY ${entry} DESTINATION ${python_dir}/har_ros PATTERN "*.pyc" EXCLUDE)
  else()
    install(FILES ${entry} DESTINATION ${python_dir}/har_ros)
  endif()
endforeach()

# `har run --bag` writes our messages without ROS, from their definitions.
install(DIRECTORY msg/ DESTINATION ${python_dir}/har_ros/definitions)

# The executables use whichever python3 is on the PATH, so that an active venv supplies the libraries.
function(install_script name call destination)
  file(WRITE ${PROJECT_BINARY_DIR}/scripts/${name} "#!/usr/bin/env python3\n${call}\n")
  file(CHMOD ${PROJECT_BINARY_DIR}/scripts/${name}
       PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/scripts/${name} DESTINATION ${destination})
endfunction()
foreach(module nodes.camera nodes.body nodes.imu nodes.tracker nodes.recognizer nodes.stages nodes.planner
        nodes.recorder playback.player)
  string(REGEX REPLACE ".*\\." "" name ${module})
  # Ctrl-C during the imports leaves nothing to clear away, and needs no traceback.
  install_script(${name} "import signal\nsignal.signal(signal.SIGINT, signal.SIG_DFL)\nfrom har_ros.${module} import main\nmain()"
                 lib/har_ros)
endforeach()
install_script(har "from har_ros.cli.main import main\nif __name__ == '__main__':\n    main()" bin)

install(DIRECTORY launch config DESTINATION share/har_ros PATTERN "*.pyc" EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
