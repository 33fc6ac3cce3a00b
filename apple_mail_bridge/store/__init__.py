"""Reads Mail's own files. Nothing here writes, and a `PermissionError` always reaches the caller.

Apple documents none of the layout; it is what other projects have measured on real Macs.
"""
