"""Fetch Oxford Buildings. Takes --from ARCHIVE, once for each archive that you have."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "oxford", *sys.argv[1:]])
