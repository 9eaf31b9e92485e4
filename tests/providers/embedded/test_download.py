import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from safetensors.numpy import save_file

from cc.base.local_models import hub as downloads
from cc.base.local_models.hub import model_cache
from cc.core.errors import Error, ModelError
from cc.providers.embedded import convert
from tests.providers.embedded.tiny import ANSWER, reciting_weights, write_model
from tests.support.program import PATIENCE, start, wait_until

WEIGHTS = "model.safetensors"
HALF = 100_000


def cut(data):
    yield data[:HALF]


def stall_until(released):
    def stall(data):
        yield data[:HALF]
        released.wait(PATIENCE)
        yield data[HALF:]

    return stall


def kept(hub):
    return sorted(path.name for path in model_cache(hub.NAME).iterdir())


def test_the_size_is_told_only_the_conversion_is_kept_and_later_runs_make_no_request(hub, reply, user, monkeypatch):
    monkeypatch.setattr(downloads, "_WORTH_A_WORD", HALF)
    assert reply(hub.NAME).message.text == ANSWER
    assert user.told[0].startswith("downloading tests/tiny: 0.2 MB, once")
    assert kept(hub) == ["converted-v1", "lock"]
    hub.requests = 0
    assert reply(hub.NAME, local_only=True).message.text == ANSWER
    assert hub.requests == 0


def test_a_killed_download_goes_on_where_it_stopped(hub, cc):
    released = threading.Event()
    hub.mishaps = [stall_until(released)]
    with start("ask", "hello") as process:
        wait_until(lambda: any(part.stat().st_size for part in model_cache(hub.NAME).glob(f"*/{WEIGHTS}.*.part")))
        process.kill()
    released.set()
    assert cc("ask", "hello").out == f"{ANSWER}\n"
    assert hub.starts(WEIGHTS)[1] > 0


@pytest.mark.parametrize("ranges", [True, False])
def test_a_dropped_connection_is_tried_again(hub, reply, ranges):
    hub.mishaps, hub.ranges = [cut], ranges
    assert reply(hub.NAME).message.text == ANSWER
    assert hub.starts(WEIGHTS) == [0, HALF if ranges else 0]


def test_half_of_an_older_version_is_not_joined_to_the_new(hub, reply, model):
    hub.mishaps = [cut]
    with pytest.raises(ModelError, match="the download will resume"):
        reply(hub.NAME, retries=0)
    write_model(model, reciting_weights("assistant the <|im_end|>"))
    assert reply(hub.NAME).message.text == "the"
    assert hub.starts(WEIGHTS) == [0, 0]


def test_damaged_bytes_are_thrown_away(hub, reply):
    hub.mishaps = [lambda data: [data[:-1], b"!"]]
    with pytest.raises(ModelError, match="was corrupted in the download"):
        reply(hub.NAME)
    assert reply(hub.NAME).message.text == ANSWER


def test_an_interrupted_conversion_starts_again_without_a_request(hub, reply, monkeypatch):
    def interrupt(weights):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(convert, "quantise", interrupt)
        with pytest.raises(KeyboardInterrupt):
            reply(hub.NAME)
    assert kept(hub) == ["download", "lock"]
    (model_cache(hub.NAME) / "converting").mkdir()  # as a killed run leaves it
    hub.requests = 0
    assert reply(hub.NAME).message.text == ANSWER
    assert (hub.requests, kept(hub)) == (0, ["converted-v1", "lock"])


def test_two_runs_at_once_download_once(hub, reply, user):
    released = threading.Event()
    hub.mishaps = [stall_until(released)]
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(reply, hub.NAME) for _ in range(2)]
        wait_until(lambda: any("waiting for another cc" in line for line in user.told))
        released.set()
    assert [run.result().message.text for run in runs] == [ANSWER, ANSWER]
    assert hub.starts(WEIGHTS) == [0]


def test_weights_may_come_in_shards(hub, reply, model):
    weights = reciting_weights()
    places = {name: f"model-{number % 2}.safetensors" for number, name in enumerate(weights)}
    for shard in set(places.values()):
        save_file({name: weights[name] for name in weights if places[name] == shard}, model / shard)
    (model / f"{WEIGHTS}.index.json").write_text(json.dumps({"weight_map": places}))
    (model / WEIGHTS).unlink()
    assert reply(hub.NAME).message.text == ANSWER


def test_a_model_that_cannot_run_is_refused_before_its_weights_are_fetched(hub, reply, model):
    write_model(model, model_type="gpt2")
    with pytest.raises(Error, match="gpt2"):
        reply(hub.NAME)
    assert hub.starts(WEIGHTS) == []


def test_a_full_disk_is_named_before_anything_is_fetched(hub, reply, monkeypatch):
    full = shutil.disk_usage("/")._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    with pytest.raises(Error, match="Make room"):
        reply(hub.NAME)
    assert hub.sent == []


@pytest.mark.parametrize(
    ("name", "message"), [("tests/typo", "Check the name"), ("a/../../b", "not a Hugging Face model name")]
)
def test_a_wrong_name_is_explained(hub, reply, name, message):
    with pytest.raises(Error, match=message):
        reply(name)


def test_no_network_is_a_model_error(reply):
    with pytest.raises(ModelError, match="Check the network"):
        reply("tests/tiny")


def test_a_bad_certificate_variable_is_named(hub, cc):
    result = cc("ask", "hello", env={"SSL_CERT_FILE": "missing.pem"})
    assert result.code == 2
    assert "SSL_CERT_FILE" in result.err


def test_local_only_offline_mode_and_a_dry_run_make_no_request(hub, reply, cc):
    with pytest.raises(Error, match="local_only"):
        reply(hub.NAME, local_only=True)
    assert "HF_HUB_OFFLINE is set" in cc("ask", "hello", env={"HF_HUB_OFFLINE": "1"}).err
    assert cc("ask", "hello", "--dry-run", stdin="error: no\n").code == 0
    assert hub.requests == 0
