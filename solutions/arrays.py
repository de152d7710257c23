"""Type aliases for the arrays in the exercises. There is nothing to fill in here."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[Any]  # Floats or integers.
Floats = NDArray[np.floating]
Indices = NDArray[np.integer]
