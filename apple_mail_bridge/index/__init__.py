"""Answers from Mail's files and a full-text index. Needs Full Disk Access.

Only `builder` writes the index, in a process of its own. A server just reads it: `changes` finds
the rows that differ from Mail's, `pending` answers for those straight from the files, and
`queries` for all the others. So an answer never waits for a lock and is never stale.
"""
