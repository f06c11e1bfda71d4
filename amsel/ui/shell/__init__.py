"""What all pages share: their state, its history, its link, and the controls that change it.

A control never changes anything itself. It posts an action to the `visit`, and `frame` carries out the actions in
order before it draws the page. `bridge` is the server's end of the scripts in `static/`.
"""
