"""One file for each method of recognition. See `har_ros.recognition.expert`."""
