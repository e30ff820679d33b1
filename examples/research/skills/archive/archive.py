import hashlib
import os
from pathlib import Path

from loadout import Skill

DAY = 24 * 60 * 60


class Archive(Skill):
    def execute(self, url, title, text, summary):
        digest = hashlib.sha256(text.encode()).hexdigest()[:12]
        name = f"archive/{digest}.md"
        # A skill starts in its own folder, and its permissions are relative to the project.
        path = Path(os.environ["LOADOUT_PROJECT"], name)
        if self.cache.get(str(path)):
            return {"file": name, "duplicate": True}
        path.write_text(f"# {title}\n\n{summary}\n\nSource: {url}\n")
        self.cache.set(str(path), True, ttl=self.config["remember_days"] * DAY)
        return {"file": name, "duplicate": False}
