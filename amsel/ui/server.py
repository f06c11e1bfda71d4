"""What amsel adds to Streamlit's server: its scripts, Plotly's, and a check of who is asking."""

import asyncio
import gc
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send
from threadpoolctl import threadpool_limits
from uvicorn.protocols.http import h11_impl

from amsel._util.addresses import is_address, is_loopback
from amsel.comparison import background
from amsel.figures import glossary
from amsel.figures.style import PLOTLY_JS, to_json
from amsel.ui import open_files, sweeper
from amsel.ui.shell import scripts

LONGEST_REQUEST = 64 * 1024  # bytes of link and headers. Old links have up to 30,000.


def is_welcome(host: str, origin: str | None, served: str, public: str = "localhost") -> bool:
    """Whether to answer a request with these Host and Origin headers when listening on `served`, perhaps
    behind a proxy with the name `public`.

    A foreign name that resolves to this machine is how another site would reach it (DNS rebinding). A
    foreign origin is turned away here because Streamlit would first look up the machine's public address.
    """
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if origin is not None and urlsplit(origin).netloc != host:
            return False
    except ValueError:
        return False
    if name == public.lower():
        return True
    if is_loopback(served):
        return is_loopback(name)
    own = socket.gethostname().lower()
    return is_address(name) or name in ("localhost", served.lower(), own, f"{own}.local")


class _Doorkeeper:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers, served = Headers(scope=scope), st.get_option("server.address") or "localhost"
            if not is_welcome(
                headers.get("host", ""), headers.get("origin"), served, st.get_option("browser.serverAddress")
            ):
                if scope["type"] == "websocket":
                    return await send({"type": "websocket.close", "code": 1008})
                refusal = PlainTextResponse("Unknown host. Open the link that amsel printed.", 400)
                return await refusal(scope, receive, send)
        await self.app(scope, receive, send)


async def _plotly(_: Request) -> FileResponse:
    return FileResponse(PLOTLY_JS, media_type="text/javascript")


async def _glossary(_: Request) -> Response:
    script = f"export default {to_json(glossary.EXPLANATIONS)};"
    return Response(script, media_type="text/javascript", headers={"cache-control": "no-cache"})


class _Scripts(StaticFiles):
    def file_response(self, *args: Any, **named: Any) -> Response:
        response = super().file_response(*args, **named)
        response.headers["content-type"] = "text/javascript"  # Windows may call it text/plain
        response.headers["cache-control"] = "no-cache"  # so that an upgrade reaches every browser
        return response


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    MultiPartParser.spool_max_size = 0  # no size at which an upload moves from memory to disk
    h11_impl.DEFAULT_MAX_INCOMPLETE_EVENT_SIZE = LONGEST_REQUEST  # Streamlit has no option for it
    open_files.make_room()
    gc.set_threshold(50_000, 20, 20)  # or collections of the whole heap make every visitor wait
    sweeping = asyncio.create_task(sweeper.keep_sweeping())
    # The matrices are small, and visitors compute at the same time.
    with threadpool_limits(1):
        yield
    sweeping.cancel()
    background.close()


ROUTES = [
    Route(f"{scripts.base_path()}/amsel/plotly.min.js", _plotly),
    Route(f"{scripts.base_path()}/amsel/glossary.js", _glossary),
    Mount(f"{scripts.base_path()}/amsel/static", _Scripts(packages=[("amsel.ui.shell", "static")])),
]
MIDDLEWARE = [Middleware(_Doorkeeper)]
