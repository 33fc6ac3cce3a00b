"""HTML as the text that a person would see."""
