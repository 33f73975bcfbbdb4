"""Made by `secondweek warehouse build`. To change the environment, edit model.yaml."""

from pathlib import Path

from secondweek.warehouse import load

environment = load(Path(__file__).parent)
