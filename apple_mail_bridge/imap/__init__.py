"""Talking to an account's own servers, for those who have opted in with `setup-imap`.

`accounts` says who has, and costs everyone else one `stat`. The modules that need the `imap`
extra are imported only once it has named a server.
"""
