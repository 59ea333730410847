"""Run the command line as `python -m maxgent`."""

import sys

from maxgent.cli import main

sys.exit(main())
