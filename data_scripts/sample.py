"""Generate the synthetic sample, and print its directory."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "sample", *sys.argv[1:]])
