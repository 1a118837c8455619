"""Tokens, redirects, refusals, proxies and certificates."""

import ssl
import subprocess
from pathlib import Path

import pytest
from command import refusal
from mock_hub import NAME, REPOSITORY
from pulling import GGUF, WEIGHTS, pull


@pytest.mark.parametrize("source", ["variable", "file"])
def test_token_goes_to_the_endpoint_alone(hub, start_hub, monkeypatch, cache, source):
    if source == "variable":
        monkeypatch.setenv("HF_TOKEN", "hf_secret")
    else:
        cache.parents[1].mkdir(parents=True)
        (cache.parents[1] / "token").write_bytes(b"hf_secret\r\n")
    other = start_hub()
    hub.files = other.files = {"README.md": b"", GGUF: WEIGHTS}
    hub.storage, hub.next_pages, hub.page_size = other.url, other.url, 1
    assert pull().read_bytes() == WEIGHTS
    assert {request.authorization for request in hub.requests} == {"Bearer hf_secret"}
    assert [request.authorization for request in other.requests] == [None, None]


def test_token_cannot_add_a_header(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret\r\nRange: bytes=1-")
    message = refusal("pull", NAME)
    assert "token" in message and "hf_secret" not in message


def test_redirects_stay_with_http_and_end(hub, tmp_path):
    hub.storage = f"file://{tmp_path}"
    assert "not HTTP" in refusal("pull", NAME)
    hub.storage = hub.url
    assert "redirected more than" in refusal("pull", NAME)


@pytest.mark.parametrize(
    ("status", "headers", "phrases"),
    [
        (401, {"X-Error-Code": "RepoNotFound"}, ["401", "private", "HF_TOKEN"]),
        (401, {"X-Error-Code": "GatedRepo"}, ["gated", "HF_TOKEN"]),
        (403, {}, ["403", "access"]),
        (404, {}, ["404", "spelling"]),
        (500, {"X-Error-Message": "\x1b[2Jbroken"}, ["500", "\\x1b[2Jbroken"]),
    ],
)
def test_refusals_are_explained(hub, status, headers, phrases):
    hub.refusal = (status, headers)
    message = refusal("pull", NAME)
    assert all(phrase in message for phrase in [REPOSITORY, *phrases]), message


def test_proxy(hub, start_hub, monkeypatch):
    proxy = start_hub()
    monkeypatch.setenv("http_proxy", proxy.url)
    assert pull().read_bytes() == WEIGHTS
    assert (hub.requests, proxy.downloads()) == ([], [GGUF])


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "SSL_CERT_DIR"])
def test_certificate_authorities(hub, start_hub, monkeypatch, variable):
    Path("trusted").mkdir()
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hub -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-keyout", "key.pem", "-out", "trusted/hub.pem"], check=True, capture_output=True)
    subprocess.run(["openssl", "rehash", "trusted"], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("trusted/hub.pem", "key.pem")
    monkeypatch.setenv("HF_ENDPOINT", start_hub(tls=tls).url)

    assert "certificate" in refusal("pull", NAME)
    monkeypatch.setenv(variable, "trusted" if variable == "SSL_CERT_DIR" else "trusted/hub.pem")
    assert pull().read_bytes() == WEIGHTS
