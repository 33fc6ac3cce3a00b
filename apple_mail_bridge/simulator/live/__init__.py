"""The running Mail: what it remembers from script to script, and what it does later."""
