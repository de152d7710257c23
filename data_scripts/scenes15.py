"""Fetch 15-Scenes. Takes --from ARCHIVE."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "scenes15", *sys.argv[1:]])
