"""amsel's command, on a server that has a file in the folder WATCHED for each upload or table in its memory."""

import os
import secrets
import sys
import weakref
from pathlib import Path

from streamlit.runtime.uploaded_file_manager import UploadedFile

from amsel.advisor import starts
from amsel.cli import main
from amsel.simulation.pools import Pool
from amsel.tables import Table, source


def watch(cls):
    begin = cls.__init__

    def watched(self, *arguments, **named):
        begin(self, *arguments, **named)
        (path := Path(os.environ["WATCHED"], f"{cls.__name__}-{secrets.token_hex()}")).touch()
        weakref.finalize(self, path.unlink)

    cls.__init__ = watched


if __name__ == "__main__":
    starts.example()  # its table stays, so it is made before the watch begins
    for cls in (UploadedFile, source.Cells, Table, Pool):
        watch(cls)
    sys.exit(main())
