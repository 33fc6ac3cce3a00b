"""Serves Apple Mail over MCP on stdio, or runs one command: see --help."""

import sys

from apple_mail_bridge.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
