"""python -m authoring [--check]: run `scenewords build` on this repository."""

import os
import sys
from pathlib import Path

from scenewords.cli import main

if __name__ == "__main__":
    os.chdir(Path(__file__).parents[1])
    main(["build", *sys.argv[1:]])
