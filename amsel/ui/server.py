"""What amsel adds to Streamlit's server: plotly.js from the plotly package, and a check of who is asking."""

import ipaddress
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.resources import files
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from threadpoolctl import threadpool_limits

from amsel import batch

PLOTLY_JS = str(files("plotly") / "package_data" / "plotly.min.js")


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ipaddress.ip_address(host).is_loopback)


def is_welcome(host: str, origin: str | None, served: str) -> bool:
    """Whether to answer a request with these Host and Origin headers when listening on `served`.

    A foreign name that resolves to this machine is how another site would reach it (DNS rebinding). A
    foreign origin is turned away here because Streamlit would first look up the machine's public address.
    """
    try:
        name = urlsplit(f"//{host}").hostname or ""
        if origin is not None and urlsplit(origin).netloc != host:
            return False
    except ValueError:
        return False
    if is_loopback(served):
        return is_loopback(name)
    own = socket.gethostname().lower()
    return _is_address(name) or name in ("localhost", served.lower(), own, f"{own}.local")


def _is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


class _Doorkeeper:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers, served = Headers(scope=scope), st.get_option("server.address") or "localhost"
            if not is_welcome(headers.get("host", ""), headers.get("origin"), served):
                if scope["type"] == "websocket":
                    return await send({"type": "websocket.close", "code": 1008})
                refusal = PlainTextResponse("Unknown host. Open the link that amsel printed.", 400)
                return await refusal(scope, receive, send)
        await self.app(scope, receive, send)


async def _plotly(_: Request) -> FileResponse:
    return FileResponse(PLOTLY_JS, media_type="text/javascript")


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    # The matrices are small, and visitors compute at the same time.
    with threadpool_limits(1):
        yield
    batch.CLOSING.set()


ROUTES = [Route("/amsel/plotly.min.js", _plotly)]
MIDDLEWARE = [Middleware(_Doorkeeper)]
