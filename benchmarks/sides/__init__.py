"""The sides of `side_by_side.py`. Each runs in the interpreter that holds its framework, and prints one figure."""
