"""Run the command line as `python -m maxgent`."""

from maxgent.cli import run

run()
