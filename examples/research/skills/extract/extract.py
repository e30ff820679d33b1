from html.parser import HTMLParser

from loadout import Skill

CLUTTER = {"script", "style", "nav", "footer"}
BLOCKS = {"p", "div", "li", "tr", "br", "h1", "h2", "h3"}


class Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.title = ""
        self.blocks = [""]
        self.aside = None

    def handle_starttag(self, tag, attrs):
        if tag in BLOCKS:
            self.blocks.append("")
        elif self.aside is None and (tag in CLUTTER or tag == "title"):
            self.aside = tag

    def handle_endtag(self, tag):
        if tag == self.aside:
            self.aside = None

    def handle_data(self, data):
        if self.aside is None:
            self.blocks[-1] += data
        elif self.aside == "title" and not self.title:
            self.title = data.strip()


class Extract(Skill):
    def execute(self, html):
        reader = Reader()
        reader.feed(html)
        reader.close()
        paragraphs = (" ".join(block.split()) for block in reader.blocks)
        return {"title": reader.title, "text": "\n\n".join(filter(None, paragraphs))}
