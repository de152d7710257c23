"""Fetch the two infrared clips. Takes --from ARCHIVE, such as FLIR's."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "thermal-clips", *sys.argv[1:]])
