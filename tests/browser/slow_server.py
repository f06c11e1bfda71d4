"""amsel's command, on a server that is slow to carry out actions and slow to draw."""

import random
import sys
import time

from amsel.cli import main
from amsel.ui.shell import scripts
from amsel.ui.shell.visit import Visit


def delayed(function, seconds):
    def slowly(*arguments, **named):
        time.sleep(random.uniform(0, seconds))
        return function(*arguments, **named)

    return slowly


if __name__ == "__main__":
    Visit.carry_out = delayed(Visit.carry_out, 0.9)
    scripts.mount = delayed(scripts.mount, 0.04)  # so that a page arrives in pieces
    sys.exit(main())
