"""PyLiveLinkFace on loopback: `send PORT`, or `receive`, which prints its address and one frame."""

import json
import socket

import loopback
from pylivelinkface import FaceBlendShape, PyLiveLinkFace


def send(udp: socket.socket, port: int) -> None:
    # Below 60 fps this library writes a frame rate of n/0.
    face = PyLiveLinkFace(fps=30)
    face.set_blendshape(FaceBlendShape.JawOpen, 0.5, no_filter=True)
    face.set_blendshape(FaceBlendShape.MouthLeft, 0.75, no_filter=True)
    face.set_blendshape(FaceBlendShape.HeadYaw, -0.25, no_filter=True)
    udp.sendto(face.encode(), ("127.0.0.1", port))


def receive(udp: socket.socket) -> None:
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
    loopback.main(send, receive)
