"""Print pip constraints that leave the system's numpy alone: ROS's compiled modules were built against it."""

import numpy as np

# Humble's 1.21 is too old for us, and what was built against it runs on any later 1.x.
print(f"numpy=={np.__version__}" if np.lib.NumpyVersion(np.__version__) >= "1.26.0" else "numpy>=1.26,<2")
