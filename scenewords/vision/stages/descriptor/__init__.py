"""Image -> descriptors. `base.Descriptor` says how to add one."""

from scenewords.vision.stages.descriptor import (
    colour_sift,
    dino,
    global_features,
    patches,
    root_sift,
    sift,
)
from scenewords.vision.stages.descriptor.base import Descriptor, ImageDescriptors

__all__ = ["DESCRIPTORS", "Descriptor", "ImageDescriptors"]

# By the value of the setting `descriptor`.
DESCRIPTORS: dict[str, type[Descriptor]] = {
    "sift": sift.DenseSift,
    "colour-sift": colour_sift.ColourSift,
    "root-sift": root_sift.RootSift,
    "sparse-sift": sift.SparseSift,
    "dino": dino.Dino,
    "gp-raw": patches.RawPatches,
    "gp-dc": patches.MeanSubtractedPatches,
    "gp-pl": patches.PlaneSubtractedPatches,
    "gp-hgm": patches.HistogramDetrendedPatches,
    "gp-ps": patches.RankDetrendedPatches,
    "tiny": global_features.TinyImage,
    "edges": global_features.EdgeDirectionHistogram,
    "moments": global_features.HuMoments,
}
