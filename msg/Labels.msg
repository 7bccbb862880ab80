# What the loaded model can report. Latched, and sent again when the model or enabled_labels changes.

string[] actions       # idle and unknown first
string[] interactions  # likewise
string[] enabled       # those that can become events
