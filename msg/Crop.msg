# What the image model made of a part of the view. No pixels travel with it.

string BODY=body    # one person
string HANDS=hands  # their head and hands
string PAIR=pair    # two who touch, or have merged into one skeleton
string PATCH=patch  # a part of the view that has changed, and has no skeleton

string kind
geometry_msgs/Point[] positions  # the neck of each person in it, or the middle of a patch
float32 reach_m                  # half its width, at their distance
float32[768] embedding           # of length 1
float32[5] states                # the probabilities of: other, lying on the floor, sitting on it, on furniture, a picture
float32 age_s                    # since that part last looked as it did to the model
