"""100 visitors on real WebSockets, each stepping every 3 s for 2 minutes, against a lone visitor.

With the argument "busy", one more visitor runs a long comparison meanwhile. With "apart", each visitor has a seed of
their own, so that they share no figure. A number sets how many they are. With "beside=COMMIT", that commit then
serves the same class, and a step's processor time is given as a ratio to its.
"""

import asyncio
import json
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager

import numpy as np
import psutil
from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from amsel._util import documents
from amsel.comparison.experiments import Comparison
from amsel.simulation.scene import Scene
from tests.benchmarks.timing import report, resident_megabytes
from tests.browser.driver import serving
from tests.support import ROOT

VISITORS = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 100)
BESIDE = next((word.removeprefix("beside=") for word in sys.argv[1:] if word.startswith("beside=")), None)
STEPS, PAUSE = 40, 3.0


@asynccontextmanager
async def session(url, page="", link=""):
    """Yields a function that sends a press as the browser's queue does, waits for the page, and returns the seconds
    it took."""
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, subprotocols=["streamlit"], max_size=None, proxy=None, compression=None
    ) as socket:
        bridge = {}

        async def press(name=None):
            request, start = BackMsg(), time.perf_counter()
            request.rerun_script.page_name, request.rerun_script.query_string = page, link
            number = bridge["done"] + 1 if name else 0
            if name:
                presses = [{"number": number, "page": bridge["page"], "name": name}]
                sent = {"visit": bridge["visit"], "settled": number - 1, "presses": presses}
                event = {"event": "message", "value": sent | {"obeyed": 0, "kept": {}, "first": False}}
                request.rerun_script.fragment_id = bridge["fragment"]
                request.rerun_script.page_script_hash = bridge["page hash"]
                request.rerun_script.widget_states.widgets.add(
                    id=bridge["trigger"], json_trigger_value=json.dumps([event])
                )
            await socket.send(request.SerializeToString())
            while True:
                message = ForwardMsg.FromString(await socket.recv())
                kind, element = message.WhichOneof("type"), message.delta.new_element
                assert element.WhichOneof("type") not in ("alert", "exception"), element
                if kind == "script_finished" and bridge.get("done") == number:
                    assert not bridge.get("answers"), bridge["answers"]
                    return time.perf_counter() - start
                if kind == "navigation":
                    bridge["page hash"] = message.navigation.page_script_hash
                if (part := element.bidi_component).component_name in ("amsel_connect", "amsel_bridge"):
                    bridge.update(json.loads(part.bytes)["data"] if part.bytes else json.loads(part.json))
                    bridge.update(
                        trigger=_make_trigger_id(part.id, "events"), fragment=message.delta.fragment_id
                    )

        await press()
        yield press


async def visitor(url, delay, pause, everyone):
    """Opens the page, and begins to step once `everyone` has."""
    await asyncio.sleep(5 * delay)
    start = Scene.of().seeded(int(1e6 * delay) if "apart" in sys.argv else 0)
    async with session(url, link="run=" + documents.pack("run", start)) as press:
        await everyone.wait()
        await asyncio.sleep(delay)
        times, rng = [], np.random.default_rng(int(1000 * delay))
        for _ in range(STEPS):
            times.append(await press("step"))
            await asyncio.sleep(max(pause * rng.uniform(0.9, 1.1) - times[-1], 0))
        return times


async def main(server):
    """Returns the server's seconds of processor time a step."""
    lone = np.median(await visitor(server.url, 0, 0.3, asyncio.Barrier(1)))
    async with session(
        server.url, "compare", "compare=" + documents.pack("compare", Comparison(runs=1000))
    ) as press:
        if "busy" in sys.argv:
            await press("compare-run")
        everyone = asyncio.Barrier(VISITORS + 1)
        delays = np.random.default_rng(0).uniform(0, PAUSE, VISITORS)
        room, memory = asyncio.gather(*(visitor(server.url, delay, PAUSE, everyone) for delay in delays)), []
        await everyone.wait()
        processes = {"server": psutil.Process(server.pid), "clients": psutil.Process()}
        before, start = (
            {name: sum(each.cpu_times()[:2]) for name, each in processes.items()},
            time.monotonic(),
        )
        while not (await asyncio.wait([room], timeout=15))[0]:
            memory.append(round(resident_megabytes(server.pid)))
    spent = {name: sum(each.cpu_times()[:2]) - before[name] for name, each in processes.items()}
    for name, seconds in spent.items():
        cores = seconds / (time.monotonic() - start)
        print(f"{name}: {1000 * seconds / VISITORS / STEPS:.1f} ms a step, {cores:.2f} cores")
    report("95th-percentile step", np.percentile(room.result(), 95), lone, "at most 4")
    print(f"MB with workers, every 15 s: {memory} (level, under 1,500)")
    return spent["server"] / VISITORS / STEPS


def seconds_at(commit):
    with tempfile.TemporaryDirectory() as folder:
        files = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x"], cwd=folder, input=files, check=True)
        with serving(env={"PYTHONPATH": folder}) as server:
            return asyncio.run(main(server))


if __name__ == "__main__":
    with serving() as server:
        ours = asyncio.run(main(server))
    if BESIDE:
        report(f"A step's processor time, against {BESIDE}", ours, seconds_at(BESIDE), "at most 0.6")
