"""Everything that changes mail, through one pipeline: plan, confirm, act, verify, journal.

A tool makes a `Plan` and hands it to `pipeline`. The plan's kind names the module here whose
`ACTION` carries it out, at once or when `commit_action` is called with the plan's token.
"""
