"""Temporal smoothing of per-frame predictions by an exponential moving average."""

import numpy as np

from .arrays import Floats, Numbers


def smooth_over_time(votes: Numbers, half_life: float) -> Floats:
    """Return, for each frame, a weighted mean of its votes and those of all earlier frames.

    A frame that lies `age` frames back has the weight ``0.5 ** (age / half_life)``. Divide by the
    sum of the weights, so that the first frames are means too. The filter is causal: later frames
    have no effect.

    Parameters
    ----------
    votes : (n_frames, n_classes) array
        Each frame's score for each class, oldest frame first. Floats or integers. There may be no
        frames.
    half_life : float
        In frames, and above 0.

    Returns
    -------
    (n_frames, n_classes) float array

    Notes
    -----
    You may use NumPy and SciPy, but not ``DataFrame.ewm`` or ``Series.ewm``. It must handle 100,000
    frames, which is an hour of video; one loop over the frames is fast enough. Leave the arguments
    unchanged.

    Examples
    --------
    >>> smooth_over_time(np.array([[1, 0], [1, 0], [0, 1]]), half_life=1).round(2)
    array([[1.  , 0.  ],
           [1.  , 0.  ],
           [0.43, 0.57]])
    """
    # BEGIN SOLUTION
    decay = 0.5 ** (1 / half_life)  # Each new frame multiplies all earlier weights by this.
    weighted_votes = np.zeros(votes.shape[1])
    total_weight = 0.0
    smoothed = np.empty(votes.shape)
    for t, frame_votes in enumerate(votes):
        weighted_votes = decay * weighted_votes + frame_votes
        total_weight = decay * total_weight + 1
        smoothed[t] = weighted_votes / total_weight
    return smoothed
    # END SOLUTION
