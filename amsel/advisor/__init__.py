"""A study of the user's own data.

`setup` holds what is stored, and `campaign` makes a study of it. `advice` says what to measure next, `conclusion` what
is known, and `account` puts it all in words.
"""
