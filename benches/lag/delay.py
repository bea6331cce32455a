"""Usage: delay.py PORT MILLISECONDS

Gives the TCP packets to and from a loopback port that round trip, acknowledgements included, until
stdin ends. It changes the routing rules, so it runs only in a network namespace of its own.
"""

import collections
import fcntl
import os
import select
import socket
import struct
import subprocess
import sys
import time

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001

port, delay = sys.argv[1], int(sys.argv[2]) / 2000
if [name for _, name in socket.if_nameindex()] != ["lo"]:
    sys.exit("delay.py needs a network namespace with nothing but loopback")
device = os.open("/dev/net/tun", os.O_RDWR)
fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", b"delay", TUN_WITHOUT_HEADER))
for setting, value in [("route_localnet", 1), ("accept_local", 1), ("rp_filter", 0)]:
    for interface in ["all", "delay"]:
        with open(f"/proc/sys/net/ipv4/conf/{interface}/{setting}", "w") as file:
            file.write(str(value))
for command in [
    "link set delay up",
    "route add default dev delay src 127.0.0.1 table 9",
    "rule add pref 20 table local",
    "rule del pref 0",
    f"rule add pref 10 iif lo ipproto tcp dport {port} table 9",
    f"rule add pref 10 iif lo ipproto tcp sport {port} table 9",
]:
    subprocess.run(["ip", *command.split()], check=True)
print("ready", flush=True)

under_way: collections.deque[tuple[float, bytes]] = collections.deque()
while True:
    timeout = max(0, under_way[0][0] - time.monotonic()) if under_way else None
    readable = select.select([device, sys.stdin], [], [], timeout)[0]
    if sys.stdin in readable:
        break
    if readable:
        under_way.append((time.monotonic() + delay, os.read(device, 65536)))
    while under_way and under_way[0][0] <= time.monotonic():
        os.write(device, under_way.popleft()[1])
