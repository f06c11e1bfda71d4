"""What all pages share: their state, its history, its link, and the controls that change it.

A control never changes anything itself. It posts an action to the `visit`, and `frame` carries out the actions in
order before it draws the page. An action refuses by raising a ValueError, whose message appears beside its control.
`bridge` is the server's end of the scripts in `static/`. Words reach a page only through `prose`.
"""
