"""Plans for changing mail, and the journal that keeps them from preview to undo."""
