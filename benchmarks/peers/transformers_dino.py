"""DINOv2 by transformers on PyTorch. It replaces the images in an archive by tokens and times.

Usage: python transformers_dino.py REPOSITORY REVISION ARRAYS.npz
"""

import sys
from time import perf_counter

import numpy as np
import torch
from transformers import AutoImageProcessor, AutoModel, logging

repository, revision, path = sys.argv[1:]
logging.disable_progress_bar()
processor = AutoImageProcessor.from_pretrained(repository, revision=revision)
model = AutoModel.from_pretrained(repository, revision=revision).eval()
images = list(np.load(path)["images"])
inputs = processor(images, do_resize=False, do_center_crop=False, return_tensors="pt").pixel_values

seconds = []
with torch.inference_mode():
    model(inputs[:1])
    for batch_size in (1, 8):
        start_time = perf_counter()
        outputs = [model(batch).last_hidden_state for batch in inputs.split(batch_size)]
        seconds.append((perf_counter() - start_time) / len(images))
np.savez(path, tokens=torch.cat(outputs).numpy(), seconds=seconds)
