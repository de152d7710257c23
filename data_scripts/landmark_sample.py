"""Generate the synthetic landmark-sample, and print its directory."""

import sys

from scenewords.cli import main

if __name__ == "__main__":
    main(["data", "fetch", "landmark-sample", *sys.argv[1:]])
