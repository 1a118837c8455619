"""A stand-in for Ollama's registry, with one small model."""

import hashlib

from command import QWEN3
from mock_hub import Handler

LAYERS = {"model": QWEN3.read_bytes(), "system": b"be brief", "params": b'{"num_predict": 3, "stop": ["zz"]}'}
DIGESTS = {kind: hashlib.sha256(data).hexdigest() for kind, data in LAYERS.items()}
MANIFEST = {
    "layers": [
        {"mediaType": f"application/vnd.ollama.image.{kind}", "digest": f"sha256:{DIGESTS[kind]}", "size": len(data)}
        for kind, data in LAYERS.items()
    ]
}


class Registry(Handler):
    def do_GET(self):
        assert not self.headers["Authorization"]
        if self.path in ("/v2/library/tiny/manifests/latest", "/v2/library/qwen3/manifests/4b"):
            self.send_json(self.server.manifest)
        else:
            self.send_file(self.path.rpartition(":")[2] + ".gguf")


def act_as_registry(hub):
    hub.RequestHandlerClass, hub.manifest = Registry, MANIFEST
    hub.files = {f"{DIGESTS[kind]}.gguf": data for kind, data in LAYERS.items()}
