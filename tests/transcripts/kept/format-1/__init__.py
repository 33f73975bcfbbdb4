"""Regression tasks made from logs. Play them with `secondweek run`, giving this folder."""

from pathlib import Path

from secondweek.transcripts import load_tasks

environment = load_tasks(Path(__file__).parent)
