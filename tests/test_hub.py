"""Downloads, through the Hub's own client. A function answers its requests, so nothing connects."""

import hashlib
import shutil
from pathlib import Path

import httpx2
import huggingface_hub
import numpy as np
import pytest
from huggingface_hub.utils._http import default_client_factory
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

import clinhelpers as ch
from clinhelpers.encoder.checkpoint import find_checkpoint
from clinhelpers.errors import Unavailable

NAME, COMMIT, TEXTS = "owner/encoder", "c" * 40, ["No fever.", "She has asthma."]


class Hub:
    """Serves a folder as the model NAME, or else gives every request the `refusal`."""

    def __init__(self, folder, cache):
        self.files = {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in folder.rglob("*")
            if path.is_file()
        }
        self.cache, self.requests, self.refusal = cache, [], None

    def __call__(self, request):
        self.requests.append(path := request.url.path)
        if isinstance(self.refusal, Exception):
            raise self.refusal
        if self.refusal:
            return httpx2.Response(self.refusal[0], headers=self.refusal[1])
        digests = {name: hashlib.sha1(content).hexdigest() for name, content in self.files.items()}
        if "/tree/" in path:
            rows = [
                {"type": "file", "path": n, "size": len(self.files[n]), "oid": digests[n]} for n in digests
            ]
            return httpx2.Response(200, json=rows)
        if path.startswith("/api/"):
            siblings = [{"rfilename": name} for name in self.files]
            return httpx2.Response(200, json={"id": NAME, "sha": COMMIT, "siblings": siblings})
        name = path.partition(f"/{COMMIT}/")[2]
        headers = {"X-Repo-Commit": COMMIT, "ETag": digests[name]}
        return httpx2.Response(200, headers=headers, content=self.files[name])


@pytest.fixture(scope="module")
def published(tiny, tmp_path_factory):
    """A folder as it lies on the Hub, and the vectors that sentence-transformers gets from it."""
    steps = [modules.Transformer(tiny()), modules.Pooling(32, "cls"), modules.Dense(32, 8)]
    model, folder = SentenceTransformer(modules=steps, device="cpu"), tmp_path_factory.mktemp("published")
    model.save(str(folder), create_model_card=False)
    (folder / "onnx").mkdir()
    for unwanted in ("onnx/config.json", "2_Dense/pytorch_model.bin", "pytorch_model.bin"):
        (folder / unwanted).write_text("unwanted")
    return folder, model.encode(TEXTS)


@pytest.fixture
def hub(published, tmp_path, monkeypatch, no_network):
    server = Hub(published[0], tmp_path / "cache")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(server.cache))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    huggingface_hub.set_client_factory(lambda: httpx2.Client(transport=httpx2.MockTransport(server)))
    yield server
    huggingface_hub.set_client_factory(default_client_factory)


def remove_sub_folders(folder):
    for path in filter(Path.is_dir, folder.iterdir()):
        shutil.rmtree(path)


def assert_embeds_without_a_request(hub, published):
    hub.requests.clear()
    np.testing.assert_allclose(ch.embed(NAME, TEXTS), published[1], atol=2e-5)
    assert not hub.requests


def test_a_download_has_the_sub_folders_and_nothing_needless(hub, published):
    folder = find_checkpoint(NAME).folder
    assert not [path for path in folder.rglob("*") if path.is_file() and path.read_bytes() == b"unwanted"]
    assert_embeds_without_a_request(hub, published)


def test_a_snapshot_without_sub_folders_gets_them_only_when_vectors_need_them(hub, published, sample):
    remove_sub_folders(find_checkpoint(NAME).folder)
    hub.requests.clear()
    ch.evaluate(sample, NAME, recipe={"epochs": 1}, seeds=1, train_documents=16)
    with pytest.raises(Unavailable, match=f"lacks 1_Pooling/config.json.*models fetch {NAME}"):
        find_checkpoint(NAME, download=False).find_modules()
    assert not hub.requests
    hub.refusal = httpx2.ConnectError("down")
    with pytest.raises(Unavailable, match=r"lacks 1_Pooling/config\.json.*Check your connection"):
        ch.embed(NAME, TEXTS)
    hub.refusal, hub.requests = None, []
    ch.embed(NAME, TEXTS)
    assert all(COMMIT in path for path in hub.requests)  # Never a newer revision's.
    assert_embeds_without_a_request(hub, published)


def test_a_fetched_copy_has_the_sub_folders_and_an_older_one_gets_them(hub, published, command, tmp_path):
    for case in ("a new copy", "an older copy"):
        assert not command("models", "fetch", NAME)[0]
        shutil.rmtree(hub.cache)
        assert_embeds_without_a_request(hub, published)
        assert not command("models", "fetch", NAME, "--to", tmp_path / case)[0]
        assert (tmp_path / case / NAME / "2_Dense" / "model.safetensors").is_file()
        assert not hub.requests
        remove_sub_folders(tmp_path / "models" / NAME)
    ch.embed(NAME, TEXTS)  # Online, an older copy works as it is.
    assert_embeds_without_a_request(hub, published)


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [
        ((401, {"X-Error-Message": "Invalid username or password."}), "not found on the Hub. Check the id"),
        ((404, {"X-Error-Code": "RepoNotFound"}), "not found on the Hub. Check the id"),
        ((401, {"X-Error-Code": "GatedRepo"}), "is gated: log in"),
        ((401, {"X-Error-Message": "Invalid credentials in Authorization header"}), "rejected your token"),
        ((403, {}), "a proxy refused"),
        ((429, {}), "too many requests. Wait"),
        ((503, {}), "Try again later"),
        (httpx2.ConnectError("down"), "Check your connection"),
    ],
)
def test_each_refusal_gets_its_own_advice(hub, refusal, advice):
    hub.refusal = refusal
    with pytest.raises(Unavailable, match=advice) as raised:
        find_checkpoint(NAME)
    for phrase in ("Check the id", "gated"):
        assert (phrase in str(raised.value)) == (phrase in advice)


def test_offline_mode_is_named(hub, monkeypatch):
    huggingface_hub.set_client_factory(default_client_factory)  # It is the one that knows offline mode.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(Unavailable, match=f"offline mode is on.*HF_HUB_OFFLINE.*models fetch {NAME}"):
        find_checkpoint(NAME)
