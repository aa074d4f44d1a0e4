"""Stands in for `unswayed`. It hands its arguments, environment and streams to parent.py, and waits."""

import _socket  # `socket` and `pathlib` take as long to import as the interpreter to start
import marshal
import os
import sys

keeper = _socket.socket(_socket.AF_UNIX)
keeper.connect(sys.argv[0].removesuffix("unswayed") + "socket")
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2))
keeper.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
keeper.sendall(marshal.dumps((sys.argv[1:], dict(os.environ), os.getcwd())))  # noqa: PTH109
keeper.shutdown(_socket.SHUT_WR)
pid, status = (keeper.recv(4, _socket.MSG_WAITALL) for _ in range(2))
if len(status) < 4:
    sys.stderr.write("the forking parent is gone\n")
    os._exit(125)
code = int.from_bytes(status, signed=True)
os._exit(code if code >= 0 else 128 - code)
