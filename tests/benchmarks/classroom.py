"""100 visitors on real WebSockets, each stepping every 3 s for 2 minutes, against a lone visitor.

With the argument "busy", one more visitor runs a long comparison meanwhile. With "apart", each visitor has a seed of
their own, so that they share no figure. A number sets how many they are.
"""

import asyncio
import sys
import time
from contextlib import asynccontextmanager

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from amsel._util import documents
from amsel.comparison.experiments import Comparison
from amsel.simulation.scene import Scene
from tests.benchmarks.timing import report, resident_megabytes
from tests.browser.driver import serving

VISITORS = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 100)
STEPS, PAUSE = 40, 3.0


@asynccontextmanager
async def session(url, page="", link=""):
    """Yields a function that presses a button, waits for the page, and returns the seconds it took."""
    address = url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, subprotocols=["streamlit"], max_size=None, proxy=None, compression=None
    ) as socket:
        buttons = {}

        async def press(label=None):
            request, start = BackMsg(), time.perf_counter()
            request.rerun_script.page_name, request.rerun_script.query_string = page, link
            if label:
                request.rerun_script.widget_states.widgets.add(id=buttons[label], trigger_value=True)
            await socket.send(request.SerializeToString())
            while (message := ForwardMsg.FromString(await socket.recv())).WhichOneof(
                "type"
            ) != "script_finished":
                element = message.delta.new_element
                buttons[element.button.label] = element.button.id
                assert element.WhichOneof("type") not in ("alert", "exception"), element
            return time.perf_counter() - start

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
            times.append(await press("Step"))
            await asyncio.sleep(max(pause * rng.uniform(0.9, 1.1) - times[-1], 0))
        return times


async def main(server):
    lone = np.median(await visitor(server.url, 0, 0.3, asyncio.Barrier(1)))
    async with session(
        server.url, "compare", "compare=" + documents.pack("compare", Comparison(runs=1000))
    ) as press:
        if "busy" in sys.argv:
            await press("Run")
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
    for name, each in processes.items():
        spent = sum(each.cpu_times()[:2]) - before[name]
        print(
            f"{name}: {1000 * spent / VISITORS / STEPS:.1f} ms a step, {spent / (time.monotonic() - start):.2f} cores"
        )
    report("95th-percentile step", np.percentile(room.result(), 95), lone, "at most 4")
    print(f"MB with workers, every 15 s: {memory} (level, under 1,500)")


if __name__ == "__main__":
    with serving() as server:
        asyncio.run(main(server))
