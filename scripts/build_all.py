"""Build datasets: the same as `icefire build`."""

import sys

from icefire.cli import main

if __name__ == "__main__":
    main(["build", *sys.argv[1:]])
