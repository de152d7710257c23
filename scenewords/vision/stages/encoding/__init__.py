"""An image's descriptors -> one feature vector. `base.Encoding` says how to add an encoding."""

from scenewords.vision.stages.encoding import histograms, residuals
from scenewords.vision.stages.encoding.base import Encoding, IdentityEncoding

__all__ = ["ENCODINGS", "Encoding"]

# By the value of the setting `encoding`.
ENCODINGS: dict[str, type[Encoding]] = {
    "histogram": histograms.HardHistogram,
    "soft": histograms.SoftHistogram,
    "pyramid": histograms.SpatialPyramid,
    "vlad": residuals.Vlad,
    "fisher": residuals.FisherVector,
    "none": IdentityEncoding,
}
