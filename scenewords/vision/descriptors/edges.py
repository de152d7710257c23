"""Canny and Sobel edge detection."""

import numpy as np
lazy import cv2

from scenewords.utils.arrays import Array

DETECTORS = ("canny", "sobel")
# Thresholds on the gradient magnitude. A slope of one grey level per pixel has magnitude 8.
LOW_THRESHOLD = 30
HIGH_THRESHOLD = 75


def find_edges(image: Array) -> tuple[Array, Array, dict[str, Array]]:
    """Return the gradients gx and gy of a lightly smoothed image, and each detector's edges.

    Sobel edges are all pixels above HIGH_THRESHOLD. Canny edges are one pixel thick, and are
    extended by hysteresis down to LOW_THRESHOLD.
    """
    smoothed = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 1)
    gx = cv2.Sobel(smoothed, cv2.CV_32F, 1, 0)
    gy = cv2.Sobel(smoothed, cv2.CV_32F, 0, 1)
    integer_gx = gx.round().astype(np.int16)
    integer_gy = gy.round().astype(np.int16)
    canny = cv2.Canny(integer_gx, integer_gy, LOW_THRESHOLD, HIGH_THRESHOLD, L2gradient=True)
    sobel = np.square(gx) + np.square(gy) > HIGH_THRESHOLD**2
    return gx, gy, {"canny": canny > 0, "sobel": sobel}
