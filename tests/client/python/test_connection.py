import asyncio
import gc
import os
import socket
import subprocess
import threading
import time
from contextlib import nullcontext

import numpy as np
import pareto_client
import pytest
from pareto_client import Account, AsyncClient, BadAnswer, Client, Invalid, TlsFailed, TooLarge
from pareto_client import pareto_pb2 as pb
from pareto_client.wire import frame
from programs import pareto

TOKEN = "0123456789abcdef0123"


@pytest.fixture
def scripted():
    """A server that welcomes everyone, and gives each other request the next of the answers: a
    response's fields or a function from the request to them, raw bytes, or None to hang up. It
    sends one byte at a time."""
    listener = socket.create_server(("127.0.0.1", 0))

    def talk(connection, answers):
        with connection, connection.makefile("rb") as file:
            while header := file.read(4):
                request = pb.Request.FromString(file.read(int.from_bytes(header)))
                answer = {"welcome": {}} if request.HasField("hello") else answers.pop(0)
                if callable(answer):
                    answer = answer(request)
                if answer is None:
                    return
                if isinstance(answer, bytes):
                    connection.sendall(answer)
                    continue
                for byte in frame(pb.Response(**({"id": request.id} | answer))):
                    connection.sendall(bytes([byte]))

    def accept(answers):
        while answers:
            talk(listener.accept()[0], answers)

    def start(*answers):
        threading.Thread(target=accept, args=[list(answers)], daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}"

    with listener:
        yield start


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("secrets")
    make = "openssl req -x509 -newkey ed25519 -nodes -keyout key -out certificate -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*make.split(), *names], cwd=folder, check=True, capture_output=True)
    (folder / "token").write_text(f"{TOKEN}\n")
    for name in ("token", "key"):
        (folder / name).chmod(0o600)
    files = {"certificate": "certificate", "key": "key", "token_file": "token"}
    keys = "".join(f"  {key}: {folder / name}\n" for key, name in files.items())
    (folder / "settings").write_text(f"access:\n{keys}")
    return folder


def error(code):
    return {"error": {"code": code, "message": "the cause"}}


def test_passing_faults_are_retried(connect, scripted):
    answer = {"model_list": {"models": [{"name": "m"}]}}
    address = scripted(None, error("CODE_OVERLOADED"), error("CODE_UNAVAILABLE"), answer)
    assert [model.name for model in connect(address).models()] == ["m"]


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error("CODE_TOO_LARGE"), TooLarge),
        (error("CODE_TOO_LARGE") | {"id": 0}, TooLarge),
        (error("CODE_TIMED_OUT"), pareto_client.TimedOut),
        (error(77), BadAnswer),
        ({"welcome": {}}, BadAnswer),
        (b"HTTP/1.1 400 Bad Request\r\n", BadAnswer),
        (b"\0\0\0\2\xff\xff", BadAnswer),
    ],
)
def test_other_faults_are_raised(connect, scripted, answer, kind):
    with pytest.raises(kind):
        connect(scripted(answer)).models()


@pytest.mark.parametrize(
    "fault", [{"bar_time": 1}, {"action": 0}, {"action": "ACTION_BUY"}, {"outlooks": []}]
)
def test_a_doubtful_decision_is_never_returned(connect, scripted, bars, fault):
    outlooks = [{"action": action, "allowed": action == 4} for action in (1, 2, 3, 4)]
    seconds = int(bars["time"][0].timestamp())
    good = {"action": "ACTION_HOLD", "bar_time": seconds, "outlooks": outlooks}
    listed = {"model_list": {"models": [{"name": "m", "bars_needed": 1}]}}
    client = connect(scripted(listed, {"decision": good}, {"decision": good | fault}))
    arguments = ("m", "s", bars[:1], Account.flat(1, 1))
    assert client.decide(*arguments, last_bar="closed").action == "hold"
    with pytest.raises(BadAnswer):
        client.decide(*arguments, last_bar="closed")


def test_the_command_sends_the_columns_that_the_model_names(scripted, bars, tmp_path):
    path, sent = tmp_path / "bars.csv", []
    bars[:100].assign(funding=0.5, Flow=range(100)).to_csv(path, index=False)

    def refuse(request):
        sent.extend(request.decide.bars)
        return error("CODE_TOO_LARGE")

    def listed(*inputs):
        model = {"name": "m", "version": "1", "bars_needed": 70, "inputs": inputs}
        return {"model_list": {"models": [model]}}

    address = scripted(*[listed("flow", "funding")] * 2, refuse, listed("flow", "skew"))
    for cause in ("the cause", "skew"):
        with pytest.raises(RuntimeError, match=cause):
            pareto("decide", "--model", "m", "--bars", path, "--server", address)
    assert [bar.inputs for bar in sent] == [[row, 0.5] for row in range(30, 100)]


def test_a_silent_server_times_out(connect, scripted):
    with pytest.raises(pareto_client.TimedOut):
        connect(scripted(b""), timeout_s=0.05).models()


def test_each_call_has_its_own_time(connect, scripted):
    client = connect(scripted({"model_list": {}}, b""), timeout_s=1)
    assert client.models() == []
    start = time.monotonic()
    with pytest.raises(pareto_client.TimedOut):
        client.models()
    assert time.monotonic() - start >= 1


def test_the_wait_for_other_threads_counts_against_the_time_out(daemon, bars):
    arguments, options = ("trader", "EURUSD"), {"last_bar": "closed", "stream": "s"}
    account = Account.flat(1, 1)
    with Client(daemon.address, timeout_s=60) as client:
        client.decide(*arguments, bars[:400], account, **options)
        client._timeout_s = 0.05
        with client._turn, pytest.raises(pareto_client.TimedOut, match="other threads"):
            client.decide(*arguments, bars[399:401], account, **options)
        client._timeout_s = 60
        assert client.decide(*arguments, bars[400:402], account, **options).action


def gets_its_own_answers(infer, rows):
    return all(infer("dense", np.ones((rows, 37))).values.shape == (rows, 23) for _ in range(30))


def local_address(client):
    if isinstance(client, Client):
        return client._socket.getsockname()
    return client.client._link.transport.get_extra_info("sockname")


def as_child(client, rows):
    """With no rows it only closes. An AsyncClient gets an event loop of the child's own."""
    if not isinstance(client, Client):
        client.inherited, client.runner = client.runner, asyncio.Runner()
    right = not rows or gets_its_own_answers(client.infer, rows)
    client.close()
    gc.collect()
    return right


@pytest.mark.parametrize("tls", [False, True])
def test_children_of_fork_leave_the_parents_connection_alone(serve, connect, secrets, tls):
    trust = {"ca_file": secrets / "certificate", "token": TOKEN} if tls else {}
    client = connect(serve(*["--config", secrets / "settings"] * tls).address, **trust)
    client.models()
    address, children = local_address(client), []
    with client._turn if isinstance(client, Client) else nullcontext():  # As another thread would.
        for rows in range(4):
            if not (child := os.fork()):
                right = False
                try:
                    right = as_child(client, rows)
                finally:
                    os._exit(not right)
            children.append(child)
    assert gets_its_own_answers(client.infer, 8)
    assert [os.waitpid(child, 0)[1] for child in children] == [0] * 4
    assert gets_its_own_answers(client.infer, 8)
    assert local_address(client) == address


def test_a_cancelled_call_leaves_the_next_its_own_answer(daemon):
    async def ask():
        async with AsyncClient(daemon.address) as client:
            cancelled = asyncio.create_task(client.infer("dense", np.ones((2, 37))))
            await asyncio.sleep(0)
            cancelled.cancel()
            return await client.infer("dense", np.ones((3, 37)))

    assert asyncio.run(ask()).values.shape == (3, 23)


def test_an_absent_server_is_named(connect):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(pareto_client.Unavailable, match=address), connect(address):
            pass


def test_a_closed_client_stays_closed(client):
    client.close()
    with pytest.raises(Invalid, match="closed"):
        client.models()


def test_a_frame_too_large_fails_alone(serve, connect, tmp_path):
    (tmp_path / "settings").write_text("limits:\n  frame: 65536\n")
    address = serve("--config", tmp_path / "settings").address
    rows = np.ones((50_000, 37))
    with pytest.raises(TooLarge):
        connect(address).infer("dense", rows)

    async def ask():
        async with AsyncClient(address) as client:
            calls = (client.infer("dense", rows), client.infer("dense", rows[0]))
            return await asyncio.gather(*calls, return_exceptions=True)

    large, small = asyncio.run(ask())
    assert isinstance(large, TooLarge)
    assert small.values.shape == (23,)


def test_tls_and_the_token(serve, connect, secrets, monkeypatch):
    address = serve("--config", secrets / "settings").address
    trust = {"ca_file": secrets / "certificate"}
    assert connect(address, token_file=secrets / "token", **trust).models()
    for token in (None, "x" * 20):
        with pytest.raises(pareto_client.Unauthenticated):
            connect(address, token=token, **trust).models()
    monkeypatch.setenv("PARETO_TOKEN", TOKEN)
    assert connect(address, **trust).models()
    with pytest.raises(pareto_client.ParetoError, match="wants? TLS"), connect(address):
        pass
    for options in ({"tls": True}, {"server_name": "other.invalid"} | trust):
        with pytest.raises(TlsFailed):
            connect(address, **options).models()


def test_tls_is_never_given_up(daemon, connect):
    with pytest.raises(pareto_client.ParetoError), connect(daemon.address, tls=True):
        pass


def test_only_loopback_goes_in_the_clear():
    needs_tls = Client()._needs_tls  # Nothing is connected.
    assert [needs_tls(peer) for peer in ("127.0.0.1", "::1", "192.0.2.1")] == [False, False, True]


@pytest.mark.parametrize("server", ["localhost", ":1", "::1:7437", "a:port", "tcp://a:1", "a:1/b"])
def test_a_malformed_address_is_refused(server):
    with pytest.raises(Invalid, match="HOST:PORT"):
        Client(server)


@pytest.mark.parametrize(
    "option", [{"timeout_s": -1}, {"timeout_s": float("inf")}, {"token_file": "absent"}]
)
def test_a_bad_setting_is_named(option):
    with pytest.raises(Invalid, match=next(iter(option))):
        Client(**option)
