"""A stand-in for a Hugging Face hub on loopback, which can be made to misbehave."""

import hashlib
import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, unquote, urlsplit

REPOSITORY = "owner/Tiny-GGUF"
NAME = f"hf.co/{REPOSITORY}"
COMMIT = "c0" * 20


def is_large(path):
    return path.endswith((".gguf", ".safetensors"))


def git_digest(data):
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


def digest(path, data):
    return hashlib.sha256(data).hexdigest() if is_large(path) else git_digest(data)


@dataclass
class Request:
    method: str
    path: str
    authorization: str | None
    range: str | None


class Hub(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.files = {}
        self.requests = []
        self.commit = COMMIT
        self.api = {"revision", "refs", "tree"}
        self.page_size = 1000
        self.next_pages = self.url
        self.etag = digest
        self.storage = None  # where requests for large files are redirected
        self.refusal = None  # a status and headers, for every request
        self.ranges = True
        self.mishaps = []  # one for each download of a large file, in turn
        self.stalled = threading.Event()
        self.release = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.release.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        pass  # clients hang up on purpose

    def downloads(self):
        wanted = (r for r in self.requests if r.method == "GET" and "/resolve/" in r.path)
        return [r.path.split("/resolve/")[1].split("/", 1)[1] for r in wanted]


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def begin(self, status, length, headers):
        self.send_response(status)
        for name, value in {"Content-Length": length, **headers}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, value, headers=None):
        body = json.dumps(value).encode()
        self.begin(200, len(body), headers or {})
        self.wfile.write(body)

    def do_GET(self):
        hub, url = self.server, urlsplit(self.path)
        path = unquote(url.path)
        hub.requests.append(Request(self.command, path, self.headers["Authorization"], self.headers["Range"]))
        subject = path.removeprefix(f"/api/models/{REPOSITORY}/").split("/")[0]
        file = path.removeprefix(f"/{REPOSITORY}/resolve/").partition("/")[2]
        if hub.refusal:
            self.begin(hub.refusal[0], 0, hub.refusal[1])
        elif subject not in hub.api:
            self.send_file(file)
        elif subject == "revision":
            self.send_json({"sha": hub.commit, "siblings": [{"rfilename": n} for n in hub.files][: hub.page_size]})
        elif subject == "refs":
            self.send_json({"branches": [{"name": "main", "targetCommit": hub.commit}]})
        else:
            self.send_tree(url.path, int(parse_qs(url.query).get("cursor", ["0"])[0]))

    do_HEAD = do_GET

    def send_tree(self, path, start):
        hub = self.server
        entries = []
        for name, data in list(hub.files.items())[start : start + hub.page_size]:
            entry = {"type": "file", "path": name, "size": len(data), "oid": hub.etag(name, data)}
            if is_large(name):
                entry |= {"oid": git_digest(b"a pointer"), "lfs": {"oid": entry["oid"]}}
            entries.append(entry)
        end = start + hub.page_size
        link = f'<{hub.next_pages}{path}?cursor={end}>; rel="next"' if end < len(hub.files) else None
        self.send_json(entries, {"Link": link})

    def send_file(self, name):
        hub = self.server
        if name not in hub.files:
            return self.begin(404, 0, {})
        data = hub.files[name]
        etag = f'"{hub.etag(name, data)}"'
        headers = {"X-Repo-Commit": hub.commit}
        if hub.storage and is_large(name):
            location = f"{hub.storage}/{REPOSITORY}/resolve/main/{quote(name)}?signature=secret"
            return self.begin(
                302, 0, headers | {"Location": location, "X-Linked-Etag": etag, "X-Linked-Size": len(data)}
            )

        mishap = hub.mishaps.pop(0) if hub.mishaps and self.command == "GET" and is_large(name) else None
        ranged = hub.ranges and self.headers["Range"]
        start = int(ranged.removeprefix("bytes=").rstrip("-")) if ranged and mishap != "wrong range" else 0
        if ranged:
            headers["Content-Range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
        body = {"corrupt": data[::-1], "overlong": data + b"more"}.get(mishap, data)[start:]
        if mishap == "busy":
            return self.begin(503, 0, {})
        self.begin(206 if ranged else 200, len(body), headers | {"ETag": etag})
        if self.command == "GET":
            self.send_body(body, mishap)

    def send_body(self, body, mishap):
        half = len(body) // 2
        self.wfile.write(body[:half])
        if mishap == "stall":
            self.server.stalled.set()
            self.server.release.wait()
        if mishap == "cut":
            self.close_connection = True
        else:
            self.wfile.write(body[half:])
