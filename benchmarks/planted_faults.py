"""How many of the planted faults the audit finds.

    python benchmarks/planted_faults.py [NAME ...]

Each copy's faulty family is audited with the default settings. A fault counts as found if its copy has a finding
that the sound original has not.
"""

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import secondweek

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from audit.planting import FAULTS, family_of, plant


def findings(target, family):
    return secondweek.audit(target, families=[family]).findings


def main(names):
    faults = [fault for fault in FAULTS if not names or fault["name"] in names]
    families = sorted(set(map(family_of, faults)))
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor() as pool:
        sound = [each for found in pool.map(findings, ["finance"] * len(families), families) for each in found]
        print(f"The sound original: {len(sound)} findings, {sum(each.confirmed for each in sound)} confirmed")
        copies = [plant(fault, Path(folder)) for fault in faults]
        caught = confirmed = 0
        for fault, found in zip(faults, pool.map(findings, copies, map(family_of, faults)), strict=True):
            new = [each for each in found if each.id not in {old.id for old in sound}]
            caught, confirmed = caught + bool(new), confirmed + any(each.confirmed for each in new)
            kinds = dict.fromkeys(each.kind + "?" * (not each.confirmed) for each in new)
            print(f"{fault['name']:36} {', '.join(kinds) or 'MISSED'}", flush=True)
    print(f"Found {caught} of {len(faults)}, {confirmed} with a confirmed finding. A ? marks a suspected one.")


if __name__ == "__main__":
    main(sys.argv[1:])
