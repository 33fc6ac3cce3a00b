"""A model of Apple Mail and `osascript`, for machines that have neither. See docs/simulator.md.

A script runs in `engine`, whose `runtime/*.js` turn its specifiers into Apple Events. `events`
answers them, through `resolver`, from the objects in `model`, which read a Mail store on disk.
`commands` are the events that write, and `live` is what Mail remembers and does between scripts.
`home` writes such stores, and `demo` fills one with sample mail.
"""
