# The tracker's settings of these names, latched.

string[] areas
string[] image_areas
