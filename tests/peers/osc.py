"""python-osc on loopback: `send PORT`, or `receive`, which prints its address and 61 curves."""

import json
import socket

import loopback
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import OscMessageBuilder
from pythonosc.osc_packet import OscPacket


def send(udp: socket.socket, port: int) -> None:
    bundle = OscBundleBuilder(IMMEDIATELY)
    for address, value, tag in [
        ("/jawOpen", 0.5, "f"),
        ("/face/MouthLeft", 0.75, "d"),
        ("/tongueOut", 1, "i"),
    ]:
        message = OscMessageBuilder(address)
        message.add_arg(value, tag)
        bundle.add_content(message.build())
    udp.sendto(bundle.build().dgram, ("127.0.0.1", port))


def receive(udp: socket.socket) -> None:
    curves: dict[str, float] = {}
    while len(curves) < 61:
        for timed in OscPacket(udp.recv(65536)).messages:
            (curves[timed.message.address],) = timed.message.params
    print(json.dumps(curves))


if __name__ == "__main__":
    loopback.main(send, receive)
