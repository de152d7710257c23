"""The validated call to power normalisation, which a scaling and some encodings share."""

from scenewords.runtime import Implementation
from scenewords.utils.arrays import Floats

POWER_NORMALISE = "normalising.power_normalise"


def apply_power_normalisation(impl: Implementation, rows: Floats) -> Floats:
    """Return the signed square root of `rows`, with each row scaled to unit L2 norm."""
    return impl.call_for_array(POWER_NORMALISE, rows, shape=rows.shape)
