"""Fetch the buildings of Poznań. Takes --from ARCHIVE."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "poznan", *sys.argv[1:]])
