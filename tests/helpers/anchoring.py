"""Anchors on loopback: OpenSSL as a timestamp authority, and a small witness written from the specification."""

import base64
import contextlib
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import program
from unswayed.format import merkle
from unswayed.format.checkpoint import Checkpoint
from unswayed.format.encoding import b64
from unswayed.format.note import WITNESS, VerifierKey
from unswayed.format.signing import Signer

_CONFIG = """
[tsa]
default_tsa = authority
[authority]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 1.3.6.1.4.1.32473.1
digests = sha256
ess_cert_id_alg = sha256
[signer]
keyUsage = critical,digitalSignature
extendedKeyUsage = critical,timeStamping
"""


class Anchor:
    """`reply(body)` gives a status and a body. Set `down` to make it fail."""

    down = False
    calls = 0

    @contextlib.contextmanager
    def serving(self):
        anchor, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                with lock:
                    anchor.calls += 1
                    status, reply = (503, b"") if anchor.down else anchor.reply(body)
                self.send_response(status)
                self.send_header("content-length", str(len(reply)))
                self.end_headers()
                self.wfile.write(reply)

            def log_message(self, *args):
                pass

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            thread = threading.Thread(target=server.serve_forever, args=(0.02,))
            thread.start()
            self.url = f"http://127.0.0.1:{server.server_port}"
            try:
                yield self
            finally:
                server.shutdown()
                thread.join()


class Authority(Anchor):
    def __init__(self, folder):
        self.folder, self.root = folder, folder / "root.pem"
        folder.mkdir()
        (folder / "tsa.cnf").write_text(_CONFIG)
        (folder / "serial").write_text("01\n")
        key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        self.openssl(
            f"req -x509 {key} -keyout root.key -out root.pem -subj /CN=Root -days 9000 -addext keyUsage=keyCertSign"
        )
        self.openssl(f"req {key} -keyout signer.key -out signer.csr -subj /CN=Authority")
        self.openssl(
            "x509 -req -in signer.csr -CA root.pem -CAkey root.key -set_serial 2 -days 9000 "
            "-extfile tsa.cnf -extensions signer -out signer.pem"
        )

    def openssl(self, arguments):
        return subprocess.run(
            [program("openssl"), *arguments.split()], cwd=self.folder, capture_output=True, check=True
        )

    def reply(self, body):
        (self.folder / "query").write_bytes(body)
        return 200, self.openssl("ts -reply -config tsa.cnf -queryfile query").stdout


class Witness(Anchor):
    def __init__(self, name="witness.example/one"):
        self.signer = Signer()
        self.key = VerifierKey(name, self.signer.key, WITNESS)
        self.size, self.root = 0, merkle.EMPTY_ROOT

    def reply(self, body):
        head, _, signed = body.partition(b"\n\n")
        first, *proof = head.split(b"\n")
        old, checkpoint = int(first.removeprefix(b"old ")), Checkpoint.parse(signed)
        if old != self.size:
            return 409, b"%d\n" % self.size
        try:
            if old:
                hashes = list(map(base64.b64decode, proof))
                merkle.verify_consistency(old, checkpoint.size, hashes, self.root, checkpoint.root)
        except ValueError:
            return 422, b""
        self.size, self.root, now = checkpoint.size, checkpoint.root, int(time.time())
        signature = self.signer.sign(b"cosignature/v1\ntime %d\n%s" % (now, checkpoint.note.text))
        return 200, f"— {self.key.name} {b64(self.key.id + now.to_bytes(8) + signature)}\n".encode()
