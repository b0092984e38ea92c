"""Hold the formulas in a lesson's text to SymPy."""

import sympy as sp


def vanishes(*expressions):
    """Whether each expression, and each entry of each matrix, is zero."""
    entries = sp.flatten(expressions)
    return all(sp.cancel(sp.expand(entry)) == 0 or sp.simplify(entry) == 0 for entry in entries)


def same(left, right):
    """Whether two expressions are equal, where every logarithm has a positive argument."""
    return sp.simplify(sp.expand_log(left - right, force=True)) == 0
