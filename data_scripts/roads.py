"""Fetch scenes15, of which roads is a view. Takes --from ARCHIVE."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "roads", *sys.argv[1:]])
