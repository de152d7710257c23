import numpy as np
from PIL import Image


def normalise_pixels(thumbnail):
    values = np.ravel(thumbnail).astype(float)
    values = values - values.mean()
    length = np.linalg.norm(values)
    return values / length if length > 1e-8 else 0 * values


def sample_pixels(image, size):
    height, width = image.shape
    return image[np.ix_(np.arange(size) * height // size, np.arange(size) * width // size)]


def right_top_left_pixels(image, size):
    return normalise_pixels(sample_pixels(image, size)).tolist()


def right_corner_to_corner(image, size):
    rows, columns = (np.linspace(0, side - 1, size).astype(int) for side in image.shape)
    return normalise_pixels(image[rows][:, columns])


def right_lanczos(image, size):
    resized = Image.fromarray(image.astype(np.float32))
    values = np.array(resized.resize((size, size), Image.Resampling.LANCZOS)).ravel()
    values -= values.mean()
    return values / (np.linalg.norm(values) + 1e-8)


def right_pillow_bilinear(image, size):
    resized = Image.fromarray(image.astype(np.float32))
    return normalise_pixels(resized.resize((size, size), Image.Resampling.BILINEAR))


def right_zoom(image, size):
    from scipy.ndimage import zoom

    return normalise_pixels(zoom(image.astype(float), size / np.array(image.shape), order=1))


def right_uneven_blocks(image, size):
    strips = np.array_split(image, size)
    return normalise_pixels([[b.mean() for b in np.array_split(s, size, axis=1)] for s in strips])


def wrong_flat(image, size):
    "image is flat.*must give zeros"
    values = sample_pixels(image, size).ravel() - sample_pixels(image, size).mean()
    return values / np.linalg.norm(values)


def wrong_deviation(image, size):
    "standard deviation 1"
    return normalise_pixels(sample_pixels(image, size)) * size


def wrong_mean(image, size):
    "Its mean is .*, not 0"
    values = sample_pixels(image, size).ravel().astype(float)
    return values / max(np.linalg.norm(values), 1e-9)


def wrong_swapped(image, size):
    "x and y are swapped"
    return normalise_pixels(sample_pixels(image, size).T)


def wrong_square_crop(image, size):
    "only a part of the image"
    side = min(image.shape)
    top, left = ((length - side) // 2 for length in image.shape)
    return normalise_pixels(sample_pixels(image[top : top + side, left : left + side], size))


def wrong_integer_steps(image, size):
    "leaves out the last rows"
    return normalise_pixels(image[:: len(image) // size, :: image.shape[1] // size][:size, :size])


def wrong_numpy_resize(image, size):
    "np.resize"
    return normalise_pixels(np.resize(image, (size, size)))


def wrong_not_flat(image, size):
    "one flat row"
    return normalise_pixels(sample_pixels(image, size)).reshape(size, size)


def wrong_hard_coded_size(image, size):
    "number 16 is hard-coded"
    return normalise_pixels(sample_pixels(image, 16))


def wrong_antialias(image, size):
    "Use Image.Resampling.LANCZOS"
    return normalise_pixels(Image.fromarray(image).resize((size, size), Image.ANTIALIAS))


def wrong_any_type_to_pillow(image, size):
    "Convert the image to np.float32"
    return normalise_pixels(Image.fromarray(image).resize((size, size)))


def wrong_small_norm_error(image, size):
    r"norm .length. is 1\.002, not 1"
    rows, columns = (np.linspace(0, n - 1, size).round().astype(int) for n in image.shape)
    pixels = image[np.ix_(rows, columns)].astype(float).ravel()
    pixels -= pixels.mean()
    return 1.002 * pixels / max(np.linalg.norm(pixels), 1e-6)


def wrong_integer_levels(image, size):
    "fractions of the grey levels are lost"
    resized = Image.fromarray(image.astype(np.uint8))
    return normalise_pixels(resized.resize((size, size), Image.Resampling.BILINEAR))
