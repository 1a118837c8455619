#!/usr/bin/env python3
"""Measures the tokens per second that several clients get from `tenon serve`, llama-server and the engine alone."""

import argparse
import http.client
import json
import shlex
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def is_ready(port: int) -> bool:
    try:
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    except OSError:
        return False


def generate(port: int, client: int, tokens: int) -> int:
    """Streams a reply to a prompt of one token, and returns how many tokens the server counted."""
    request = {"prompt": [100 + client], "n_predict": tokens, "ignore_eos": True, "stream": True, "temperature": 0}
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", "/completion", json.dumps(request))
    last = connection.getresponse().read().strip().rpartition(b"\ndata: ")[2]
    return int(json.loads(last)["tokens_predicted"])


def time_server(command: list[str], clients: int, tokens: int) -> float:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    with subprocess.Popen([*command, "--port", str(port)], stderr=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not is_ready(port):
                time.sleep(0.1)
            generate(port, clients, 4)
            start = time.perf_counter()
            with ThreadPoolExecutor(clients) as pool:
                total = sum(pool.map(lambda client: generate(port, client, tokens), range(clients)))
            return total / (time.perf_counter() - start)
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--llama-server", type=shlex.split, required=True, metavar="COMMAND")
    parser.add_argument("--tenon", default=str(ROOT / "build/bin/tenon"))
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3, help="of which the best counts")
    parser.add_argument("-n", type=int, default=64, help="tokens in a reply")
    parser.add_argument("-t", default="2", help="threads")
    arguments = parser.parse_args()

    clients, tokens = arguments.clients, arguments.n
    common = ["-m", arguments.model, "-np", str(clients), "-t", arguments.t]
    engine = [arguments.tenon, "bench", *common, "-p", "0", "-n", str(tokens), "-r", "1", "--json"]
    speeds: dict[str, list[float]] = {"tenon serve": [], "llama-server": [], "tenon bench": []}
    for _ in range(arguments.rounds):
        speeds["tenon serve"].append(time_server([arguments.tenon, "serve", *common, "-c", "512"], clients, tokens))
        peer = [*arguments.llama_server, *common, "-c", str(512 * clients)]
        speeds["llama-server"].append(time_server(peer, clients, tokens))
        speeds["tenon bench"].append(json.loads(subprocess.check_output(engine))["tg_tps"])
    print("| Program | Tokens/s | tenon serve over it |\n|---|---|---|")
    for name, values in speeds.items():
        print(f"| {name} | {max(values):.1f} | {max(speeds['tenon serve']) / max(values):.2f} |")


if __name__ == "__main__":
    main()
