"""Generate the synthetic night-drive, and print its directory."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "night-drive", *sys.argv[1:]])
