"""Track boxes with Norfair. It needs an environment of its own, so this is a script that imports nothing of ours.

Standard input is JSON: each frame's boxes as left, top, right, bottom. Standard output is JSON: for each
of several settings, each frame's boxes by id.
"""

import itertools
import json
import sys

import numpy as np
from norfair import Detection, Tracker


def main() -> None:
    frames, runs = json.load(sys.stdin), []
    tuned = itertools.product((0.5, 0.7, 0.85), (5, 15, 30), (1, 3))
    for threshold, patience, delay in [(0.7, 15, None), *tuned]:  # its defaults come first
        tracker = Tracker("iou", threshold, hit_counter_max=patience, initialization_delay=delay)
        found = (tracker.update([Detection(np.reshape(box, (2, 2))) for box in boxes]) for boxes in frames)
        runs.append([{one.id: one.estimate.ravel().tolist() for one in tracked} for tracked in found])
    json.dump(runs, sys.stdout)


if __name__ == "__main__":
    main()
