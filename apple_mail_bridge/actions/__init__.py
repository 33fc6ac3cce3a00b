"""The kinds of change. A plan's kind names the module here whose `ACTION` carries it out."""
