"""A study of the user's own data.

`source` keeps their table, `target` and `dataset` decide what it means, `campaign` is the state, and `advice` says
what to do next.
"""
