"""`python -m siteproof`."""

import sys

from siteproof.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
