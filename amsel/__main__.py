import sys

from amsel.cli import main

sys.exit(main())
