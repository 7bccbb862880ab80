# The current belief about one person, one near pair, or a wearer who is out of view.

string ACTION=action
string INTERACTION=interaction

string kind
uint32[] people          # ids as in People
string wearer            # empty if no wearable is known to be theirs
string label             # the most likely one; idle when nothing is going on
float32 confidence       # its probability
float32[] probabilities  # in the order of this kind's list in Labels
uint64 event_id          # the open event, or 0
