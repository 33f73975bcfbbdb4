import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def blocks(language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (DOCS / "tutorial.md").read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


CODE = "\n\n".join(blocks("python"))
