"""The GELU activation, as a Numba kernel. NumPy has no erf, and SciPy's does not use SIMD."""

import numpy as np
from numpy import float32 as f32

from scenewords.utils.arrays import Floats
from scenewords.utils.jit import jit_kernel

# For z >= 0, erfc(z) is this polynomial to the power of -16, within 3e-7 (Abramowitz and Stegun,
# Handbook of Mathematical Functions, 7.1.28). The highest power is first.
ERFC_COEFFICIENTS = np.array(
    [0.0000430638, 0.0002765672, 0.0001520143, 0.0092705272, 0.0422820123, 0.0705230784, 1], f32
)
MAX_ERFC_ARGUMENT = f32(6)  # erfc is negligible beyond it, and would reach slow subnormal numbers.


def apply_gelu(inputs: Floats) -> Floats:
    """Multiply each value x by the probability that a standard normal variable is below x.

    >>> apply_gelu(np.array([-9.0, 0.0, 1.0, 9.0])).round(4).clip(0)
    array([0.    , 0.    , 0.8413, 9.    ], dtype=float32)
    """
    values = np.ravel(inputs).astype(f32, copy=False)
    return _compute_gelu(values).reshape(inputs.shape)


@jit_kernel(fastmath=True, error_model="numpy")
def _compute_gelu(values: Floats) -> Floats:
    outputs = np.empty_like(values)
    for index in range(len(values)):
        magnitude = abs(values[index])
        z = min(magnitude * f32(0.5**0.5), MAX_ERFC_ARGUMENT)
        polynomial = f32(0)
        for term in range(7):
            polynomial = polynomial * z + ERFC_COEFFICIENTS[term]
        erfc = f32(1) / polynomial
        for _ in range(4):
            erfc *= erfc
        outputs[index] = max(values[index], f32(0)) - f32(0.5) * magnitude * erfc
    return outputs
