"""The command line that the peers share: `send PORT`, or `receive`, which first prints its address."""

import socket
import sys
from collections.abc import Callable


def main(
    send: Callable[[socket.socket, int], None], receive: Callable[[socket.socket], None]
) -> None:
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(20)
        if sys.argv[1] == "send":
            send(udp, int(sys.argv[2]))
        else:
            print(f"127.0.0.1:{udp.getsockname()[1]}", flush=True)
            receive(udp)
