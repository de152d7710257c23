"""Fetch the infrared frames. Takes --from ARCHIVE, such as FLIR's."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "thermal", *sys.argv[1:]])
