"""The CPU time that metrics, JSON logs and traces add to a request, around an app that does nothing else.

python -m benchmarks.monitoring
"""

import asyncio
import multiprocessing
import os
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from citewell.core.observing import observed
from citewell.monitoring.logs import log_as_json
from citewell.monitoring.monitor import Monitor
from citewell.server.observing import observing

ROUNDS, REQUESTS = 5, 1000
STAGES = ("rewrite", "search", "rerank", "gate", "read")
HEADERS = [(f"header-{number}".encode(), b"value") for number in range(12)]


class Collector(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


async def plain(scope, receive, send):
    scope["path_template"] = scope["path"]
    await send({"type": "http.response.start", "status": 200, "headers": []})


async def question(scope, receive, send):
    with observed("answer", "api") as answer:
        for stage in STAGES:
            with observed("stage", stage):
                answer.outcome = "answered"
    await plain(scope, receive, send)


async def discard(_):
    pass


async def one_round(app):
    monitor = Monitor()
    served = observing(monitor, app)
    scope = {"type": "http", "method": "POST", "path": "/api/chat", "query_string": b"", "headers": HEADERS}
    began = time.process_time()
    for _ in range(REQUESTS):
        await served(dict(scope), None, discard)
    # Sends the last spans. The exporter's thread counts too.
    await monitor.close()
    return 1000 * (time.process_time() - began) / REQUESTS


def measure(as_json, endpoint):
    if as_json:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        log_as_json()
    os.environ.update(OTEL_EXPORTER_OTLP_ENDPOINT=endpoint, OTEL_BSP_MAX_QUEUE_SIZE="100000", no_proxy="127.0.0.1")
    return [statistics.median(asyncio.run(one_round(app)) for _ in range(ROUNDS)) for app in (plain, question)]


def main():
    with HTTPServer(("127.0.0.1", 0), Collector) as collector:
        Thread(target=collector.serve_forever, daemon=True).start()
        endpoint = f"http://127.0.0.1:{collector.server_port}"
        setups = {"metrics": (False, ""), "and JSON logs": (True, ""), "and traces": (True, endpoint)}
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
            for name, setup in setups.items():
                request, answer = pool.submit(measure, *setup).result()
                print(f"{name}: {request:.2f} ms a request, {answer:.2f} ms a question with {len(STAGES)} stages")


if __name__ == "__main__":
    main()
