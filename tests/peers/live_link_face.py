"""PyLiveLinkFace on loopback: `send PORT`, or `receive`, which prints its address and one frame."""

import json
import socket
import sys

from pylivelinkface import FaceBlendShape, PyLiveLinkFace


def send(udp: socket.socket, port: int) -> None:
    # Below 60 fps this library writes a frame rate of n/0.
    face = PyLiveLinkFace(fps=30)
    face.set_blendshape(FaceBlendShape.JawOpen, 0.5, no_filter=True)
    face.set_blendshape(FaceBlendShape.MouthLeft, 0.75, no_filter=True)
    face.set_blendshape(FaceBlendShape.HeadYaw, -0.25, no_filter=True)
    udp.sendto(face.encode(), ("127.0.0.1", port))


def receive(udp: socket.socket) -> None:
    print(f"127.0.0.1:{udp.getsockname()[1]}", flush=True)
    _, face = PyLiveLinkFace.decode(udp.recv(65536))
    values = {shape.name: face.get_blendshape(shape) for shape in FaceBlendShape}
    read = {
        "subject": face.name,
        "frame": face._frames,
        "fps": face.fps,
        "values": {name: value for name, value in values.items() if value != 0},
    }
    print(json.dumps(read))


if __name__ == "__main__":
    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(20)
        if sys.argv[1] == "send":
            send(udp, int(sys.argv[2]))
        else:
            receive(udp)
