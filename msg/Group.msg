# People who stand or sit together, turned towards a space that they share.

uint32 id                   # from 1; it stays for as long as two of the members do
uint32[] members            # ids as in People
geometry_msgs/Point centre  # the mean of their positions
float32 radius_m            # from there to the furthest of them
