"""`sandbox_ports`, with a real Redis and a real PostgreSQL."""

import json
import shutil
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.base.settings.load import load_settings
from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.sandbox.choose import open_sandbox
from cc.sandbox.ports import listening_ports, ports_in_netstat
from tests.support.doubles import make_repository, write_files
from tests.support.sandboxes import BOTH, require
from tests.support.server import call
from tests.support.services import free_port, output_of, postgres_in, psql, serving


@pytest.fixture
def redis(tmp_path):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    port = free_port()
    command = ["redis-server", "--port", str(port), "--bind", "127.0.0.1", "--save", "", "--dir", tmp_path]
    with serving(command, f"redis-cli -p {port} ping"):
        yield port


@pytest.fixture
def postgres(tmp_path):
    with postgres_in(tmp_path) as port:
        yield port


def test_postgres_is_reached_by_port_and_by_socket_and_redis_is_not(confined, postgres, redis):
    commands = (
        psql(postgres, "create table kept as select 7"),
        psql(postgres, "table kept", host="/tmp"),
        f"redis-cli -p {redis} set reached yes",
    )
    output = confined("; ".join(commands), sandbox_ports=(postgres,))
    assert output.startswith("7\n")
    assert "Connection refused" in output
    assert output_of(psql(postgres, "table kept")) == "7"
    assert output_of(f"redis-cli -p {redis} dbsize") == "0"
    assert "7" not in confined(psql(postgres, "table kept", host="/tmp")).splitlines()


@pytest.mark.parametrize("sandbox", BOTH)
def test_a_port_is_named_and_then_serves_a_proof_with_auto(cc, server, project, write_settings, redis, sandbox):
    require(sandbox)
    check = f'set -e; redis-cli -p {redis} set value "$(cat value)"; test "$(redis-cli -p {redis} get value)" = 2'
    make_repository(project, {"value": "1\n", "check.sh": f"{check} || exit 3"})
    refused = cc("fix", "--", "sh", "check.sh", env={"CC_SANDBOX": sandbox})
    assert refused.code == 2
    assert f"It needs port {redis}. To allow that, add to your settings: sandbox_ports: [{redis}]." in refused.err
    assert "what is written there stays" in refused.err
    assert not server.requests

    write_settings(f"sandbox_ports: [{redis}]")
    server.script(call("bash", command=f"redis-cli -p {redis} incr value > value"), "Done.")
    result = cc("fix", "--json", "--auto", "--", "sh", "check.sh", env={"CC_SANDBOX": sandbox})
    assert json.loads(result.out)["proven"], result.err
    assert f"these ports on localhost: {redis}." in server.requests[0].text


def test_an_untrusted_project_cannot_open_a_port(project, user):
    write_files(project, {".cc.yaml": "sandbox_ports: [6379]"})
    assert load_settings(project, {}, user.warn).sandbox_ports == ()
    assert "sandbox_ports" in user.told[0]


@pytest.mark.parametrize("value", ["[0]", "[65536]", "[redis]", "localhost:6379"])
def test_what_is_no_port_is_refused(project, user, write_settings, value):
    write_settings(f"sandbox_ports: {value}")
    with pytest.raises(Error, match=r"config\.yaml:1: 'sandbox_ports'"):
        load_settings(project, {}, user.warn)


def test_a_container_says_that_it_cannot(user):
    with pytest.raises(Error, match="a container cannot be given sandbox_ports"):
        open_sandbox(Settings(sandbox="container", container_image="any", sandbox_ports=(1,)), user)


def test_only_listening_ports_are_listed():
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        assert server.getsockname()[1] in listening_ports()
        assert client.getsockname()[1] not in listening_ports()


@given(st.dictionaries(st.integers(1, 65535), st.tuples(st.sampled_from(["127.0.0.1", "*", "::1"]), st.booleans())))
def test_the_ports_of_a_mac_are_read_from_netstat(sockets):
    lines = ["Active Internet connections (including servers)", "Proto Recv-Q Send-Q  Local Address  Foreign Address"]
    for port, (host, listens) in sockets.items():
        peer = "*.*                    LISTEN" if listens else "127.0.0.1.443          ESTABLISHED"
        lines.append(f"tcp46      0      0  {f'{host}.{port}':22} {peer}")
    assert ports_in_netstat("\n".join(lines)) == {port for port, (_, listens) in sockets.items() if listens}
