"""Talking to Mail through fixed JXA programs. Needs Automation permission alone."""
