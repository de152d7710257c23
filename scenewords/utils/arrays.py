"""Type aliases for arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Numbers = Array  # The exercises' name for it.
Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
Arrays = dict[str, Array]
