"""Runs, ablations and audits as HTML: served by `secondweek view`, or written as one file by `report --html`."""
