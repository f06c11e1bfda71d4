"""Start the dashboard."""

import argparse
import re
import signal
import socket
import sys
import threading
import time
import webbrowser
from pathlib import Path

import psutil
from streamlit.web import cli

from amsel._util import checks
from amsel._util.addresses import is_loopback


def run(args: argparse.Namespace) -> None:
    host = args.host
    public_url = args.public_url
    if not host.strip():
        raise ValueError("--host is empty. Give an address, or leave it out.")
    ports = range(8501, 8601) if args.port is None else [checks.whole(args.port, "The port", 1, 65535)]
    port = _free_port(host, ports)
    proxied = _proxied(public_url) if public_url else {}
    browser = not args.no_browser
    threading.Thread(target=_announce, args=(host, port, browser, public_url), daemon=True).start()
    options = proxied | {
        "server.address": host,
        "server.port": port,
        "server.headless": "true",
        "browser.gatherUsageStats": "false",
        "logger.hideWelcomeMessage": "true",  # printing it can look up the machine's public address
        "logger.level": "warning",
    }
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # so that worker processes are cleaned up
    cli.main(["run", str(app_file()), *(f"--{name}={value}" for name, value in options.items())])


def app_file() -> Path:
    """A checkout's app.py, or the copy that a wheel carries inside the package."""
    package = Path(__file__).resolve().parent.parent
    packed = package / "dashboard" / "app.py"
    return packed if packed.exists() else package.parent / "app.py"


def _proxied(url: str) -> dict[str, object]:
    match = re.fullmatch(r"https?://([a-z0-9.-]+)(?::\d+)?((?:/[\w.~-]+)*)/?", url, re.IGNORECASE | re.ASCII)
    if not match:
        raise ValueError("--public-url is no plain address. Write it as https://example.edu/amsel.")
    return {"browser.serverAddress": match[1], "server.baseUrlPath": match[2]}


def _free_port(host: str, ports: range | list[int]) -> int:
    for port in ports:
        try:
            socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ).close()
        except OSError as error:
            reason = str(error.strerror).split(" (")[0].lower()
        else:
            return port
    raise ValueError(f"Cannot listen on {host}, port {ports[0]}: {reason}. Choose another --port or --host.")


def _announce(host: str, port: int, browser: bool, public_url: str | None) -> None:
    """Print the link, and open it, once the server answers."""
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    for _ in range(600):
        try:
            socket.create_connection((local, port), timeout=1).close()
        except OSError:
            time.sleep(0.1)
        else:
            behind = f"amsel awaits its proxy at {_link(host, port)}, to be shown as {public_url}  (Ctrl-C stops it)"
            print(behind if public_url else greeting(host, port), flush=True)
            if browser and not public_url:
                webbrowser.open(_link(local, port))
            return


def greeting(host: str, port: int) -> str:
    """Where amsel is, and who can open it. Addresses come from the network cards: nothing is looked up."""
    if is_loopback(host):
        return f"amsel is at {_link(host, port)}  (Ctrl-C stops it)"
    hosts = [host]
    if host in ("0.0.0.0", "::"):
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        cards = [
            each.address for card in psutil.net_if_addrs().values() for each in card if each.family == family
        ]
        hosts = [address for address in cards if "%" not in address and not is_loopback(address)] or cards
    links = " or ".join(_link(each, port) for each in hosts)
    return (
        f"amsel is at {links}  (Ctrl-C stops it)\nAnyone on this network can open it. There is no password."
    )


def _link(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"
