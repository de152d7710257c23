"""Fetch the infrared drives. Takes --from ARCHIVE, such as FLIR's."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "thermal-drives", *sys.argv[1:]])
