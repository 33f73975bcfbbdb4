"""Times a whole audit on two workers: python benchmarks/preflight.py [ENV] [ATTACKS] [SEEDS]."""

import sys
import time

import secondweek


def main(name="finance", attacks="20000", seeds="4"):
    started = time.perf_counter()
    audit = secondweek.audit(name, attacks=int(attacks), seeds=int(seeds), workers=2)
    seconds, confirmed = time.perf_counter() - started, sum(finding.confirmed for finding in audit.findings)
    print(f"{audit.attacks:,} distinct attacks on {audit.details['pairs']} pairs in {seconds:.0f} s")
    print(f"{confirmed} confirmed, {len(audit.findings) - confirmed} suspected, {len(audit.ruled_harmless)} ruled on")
    for finding in audit.findings:
        print(finding.id, finding.summary, sep=": ")
    return 1 if confirmed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
