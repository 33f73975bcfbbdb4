from . import access, code, monitoring, releases, review, tracker

TOOLS = [*tracker.TOOLS, *code.TOOLS, *review.TOOLS, *releases.TOOLS, *monitoring.TOOLS, *access.TOOLS]
