"""A study of the user's own data.

`target` and `dataset` decide what a table means, and `scales` how it is modelled. `campaign` is the state, `advice`
says what to measure next, `conclusion` what is known, and `account` puts it all in words.
"""
