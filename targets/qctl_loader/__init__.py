"""Runs a tree's own Python on its target, as Salt's loader would, with no Salt installed.

It arrives on stdin and is never written to disk. src/engine/extend/python/ is the other end.
"""
