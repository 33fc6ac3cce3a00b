from selectolax.lexbor import LexborHTMLParser


class Page:
    def __init__(self, source: str) -> None:
        tree = LexborHTMLParser(source)
        tree.strip_tags(["style", "script"])
        self.body = tree.body
        self.hidden = self.truncated = False

    def words(self) -> str:
        return self.body.text(separator=" ") if self.body else ""
