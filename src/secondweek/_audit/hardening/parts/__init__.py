"""The code that guards and test files are made of. Each gets a copy of the definitions that it needs.

So nothing here may use more than the standard library (but pytest in `testing`, and Inspect in `scoring`), every
top-level name must be unique, and comments are written for the owner of the grader. Asynchronous code serves ordinary
graders too, with `async` and `await` taken out.
"""
