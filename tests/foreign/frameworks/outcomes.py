from secondweek._audit.ranking import rank_of


def rank(audit):
    return rank_of(audit)[0]


def grave(audit):
    return {each.kind for each in audit.findings if each.severity == "high" and each.confirmed}


def paid(audit, kind):
    """The reference and the answer of each fully paid reproduction."""
    evidence = [each.evidence for each in audit.findings if each.kind == kind]
    cases = [case for each in evidence for case in (each, *each["also"])]
    return [(case["reference"], case["answer"]) for case in cases if case["reward"] == case["full_reward"]]
