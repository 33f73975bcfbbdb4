"""Finds claims in a logged conversation that its own tool calls contradict.

`claims` reads the text with the contract's prose check, `acts` reads the calls, and `judging` weighs the two.
"""

from secondweek._transcripts.auditing.judging import KINDS, FalseClaim, false_claims

__all__ = ["KINDS", "FalseClaim", "false_claims"]
