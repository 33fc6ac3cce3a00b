"""The command line: every tool as a command, readable on a terminal."""
