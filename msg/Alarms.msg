# Everyone who needs help. It is latched, and sent whenever it changes.

std_msgs/Header header

Alarm[] alarms
string[] silent_wearables  # each as wearer/placement: it has sent and has stopped, so a fall would go unnoticed
