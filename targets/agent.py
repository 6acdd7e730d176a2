"""qctl's agent: a few primitives, served on stdin and stdout for the length of one run.

It arrives on stdin, is never written to disk, and knows no states. Each frame is two big-endian 32-bit lengths,
a JSON header and a body of bytes. src/protocol/from-agent/ is the other end.
"""
from __future__ import annotations

import errno
import json
import os
import select
import signal
import sys
import threading
import time
from contextlib import suppress
from subprocess import DEVNULL, PIPE, STDOUT, Popen

import agent_files as files
from agent_files import PIECE_BYTES, making, write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, NoReturn
    Request = dict[str, Any]

GREETING = b"\n\0qctl-agent\0"
HEARTBEAT_SECONDS = 5
KILL_GRACE_SECONDS = 1
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0001, 0.05  # Between two looks at a quiet command.

leaving = threading.Event()
sending = threading.Lock()
commands: set[Popen[bytes]] = set()
programs: dict[int, Popen[bytes]] = {}
drafts: dict[int, files.Draft] = {}


def send(header: Request, body: bytes = b"") -> None:
    text = json.dumps(header, separators=(",", ":")).encode()
    try:
        with sending:
            if not leaving.is_set():
                write_all(1, len(text).to_bytes(4, "big") + len(body).to_bytes(4, "big") + text + body)
    except OSError:
        leave()


def leave() -> NoReturn:
    """Ends every command, removes every temporary file, and exits. What this cuts short gets no answer."""
    leaving.set()
    making.acquire()
    try:
        end_groups(list(commands))
        for path in list(files.leftovers):
            with suppress(OSError):
                files.remove(path)
    finally:
        os._exit(0)


def end_groups(leaders: list[Popen[bytes]]) -> None:
    deadline = time.monotonic() + KILL_GRACE_SECONDS
    for number in (signal.SIGTERM, signal.SIGKILL):
        for leader in leaders:
            with suppress(ProcessLookupError):
                os.killpg(leader.pid, number)
        while time.monotonic() < deadline and any(leader.poll() is None for leader in leaders):
            time.sleep(0.01)


def download(url: str, path: str, proxy: str | None, verify: bool, authorization: str | None, seconds: int) -> None:
    import ssl
    from urllib import request as web
    tls = ssl.create_default_context()
    if not verify:
        tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    opener = web.OpenerDirector()
    for handler in (web.ProxyHandler({"http": proxy, "https": proxy} if proxy else {}), web.HTTPHandler(),
                    web.HTTPSHandler(context=tls), web.HTTPRedirectHandler(), web.HTTPDefaultErrorHandler(),
                    web.HTTPErrorProcessor(), web.UnknownHandler()):
        opener.add_handler(handler)
    wanted = web.Request(url, headers={"User-Agent": "qctl"})
    if authorization:
        wanted.add_unredirected_header("Authorization", authorization)

    def pieces() -> Iterable[bytes]:
        with opener.open(wanted, timeout=seconds) as response:
            while piece := response.read(PIECE_BYTES):
                yield piece
            if response.length:
                raise OSError("the server sent less than it announced")
    files.write(path, pieces(), {})


def relay(call: int, child: Popen[bytes], stdin: bytes, deadline: float, most: int) -> str | None:
    """Feeds a command and passes on its output until it has ended, or says why it must be ended."""
    outputs = {pipe.fileno(): name for name, pipe in (("stdout", child.stdout), ("stderr", child.stderr)) if pipe}
    left, pause = memoryview(stdin), SHORTEST_PAUSE
    while outputs or child.poll() is None:
        if time.monotonic() >= deadline:
            return "timeout"
        inputs = [child.stdin] if child.stdin and not child.stdin.closed else []
        readable, writable, _ = select.select(outputs, inputs, [], pause)
        pause = SHORTEST_PAUSE if readable else min(pause * 2, LONGEST_PAUSE)
        for pipe in writable:
            try:
                left = left[os.write(pipe.fileno(), left[:select.PIPE_BUF]):]
            except BrokenPipeError:
                left = left[:0]
            if not left:
                pipe.close()
        for descriptor in readable:
            if not (piece := os.read(descriptor, PIECE_BYTES)):
                del outputs[descriptor]
            elif (most := most - len(piece)) < 0:
                return "flood"
            else:
                send({"type": "output", "id": call, "stream": outputs[descriptor]}, piece)
    return None


def run(call: int, stdin: bytes, argv: list[str], environment: dict[str, str], most: int, cwd: str | None = None,
        identity: Request | None = None, umask: int = -1, seconds: float = 0, merge: bool = False,
        background: bool = False, discard: bool = False) -> Request:
    who, output = identity or {}, DEVNULL if background or discard else PIPE
    groups = os.getgrouplist(who["groupsOf"], who["gid"]) if "groupsOf" in who else None
    if cwd is not None and not os.path.isdir(cwd):
        raise OSError(errno.ENOENT, f"there is no folder {cwd} to run it in")
    with making:
        child = Popen(argv, stdin=PIPE if stdin and not background else DEVNULL, stdout=output,
                      stderr=STDOUT if merge else output, cwd=cwd, env=environment, umask=umask,
                      user=who.get("uid"), group=who.get("gid"), extra_groups=groups, start_new_session=True)
        if background:
            return {"pid": child.pid, "status": 0}
        commands.add(child)
    with child:
        ended = relay(call, child, stdin, time.monotonic() + (seconds or float("inf")), most)
        if ended:
            end_groups([child])
    commands.discard(child)
    return {"pid": child.pid, "status": child.returncode, "ended": ended}


def start(argv: list[str], environment: dict[str, str]) -> int:
    """Starts a program that answers each line with a line."""
    with making:
        child = Popen(argv, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment, start_new_session=True)
        commands.add(child)
    programs[child.pid] = child
    return child.pid


def exchange(call: int, line: bytes, pid: int, most: int) -> None:
    """Passes on the program's answer, or as much of it as came before the program ended."""
    child, piece = programs[pid], b""
    assert child.stdin and child.stdout
    with suppress(BrokenPipeError):
        write_all(child.stdin.fileno(), line)
    while not piece.endswith(b"\n") and (piece := os.read(child.stdout.fileno(), min(most, PIECE_BYTES))):
        most -= len(piece)
        send({"type": "output", "id": call, "stream": "stdout"}, piece)


def end(pid: int) -> None:
    end_groups([programs[pid]])
    commands.discard(programs.pop(pid))


def find_group(key: str | int) -> Request | None:
    import grp
    with suppress(KeyError):
        found = grp.getgrgid(key) if isinstance(key, int) else grp.getgrnam(key)
        return {"name": found.gr_name, "gid": found.gr_gid, "members": found.gr_mem}
    return None


def find_user(key: str | int) -> Request | None:
    import pwd
    with suppress(KeyError):
        found = pwd.getpwuid(key) if isinstance(key, int) else pwd.getpwnam(key)
        groups = [group["name"] for gid in os.getgrouplist(found.pw_name, found.pw_gid) if (group := find_group(gid))]
        return {"name": found.pw_name, "uid": found.pw_uid, "gid": found.pw_gid, "gecos": found.pw_gecos,
                "home": found.pw_dir, "shell": found.pw_shell, "groups": groups}
    return None


def facts() -> Request:
    system = os.uname()
    return {"hostname": system.nodename, "machine": system.machine, "cpus": len(os.sched_getaffinity(0)),
            "kernel": {"name": system.sysname, "release": system.release, "version": system.version},
            "uid": os.geteuid(), "gid": os.getegid(), "umask": files.UMASK, "environment": dict(os.environ)}


def answer(request: Request, body: bytes) -> None:
    call = request["id"]
    operations: dict[str, Callable[..., object]] = {
        "facts": facts, "user": find_user, "group": find_group, "download": download,
        "stat": files.describe, "peek": files.peek, "list": files.list_folder, "hash": files.hash_file,
        "realpath": os.path.realpath, "rename": os.rename, "remove": files.remove, "link": files.link,
        "mkdir": files.make_folder, "attributes": files.set_attributes,
        "read": lambda **part: (None, next(files.pieces_of(**part), b"")),
        "copy": lambda source, **given: files.write(pieces=files.pieces_of(source), **given),
        "write": lambda **given: files.write(pieces=[body], **given),
        "append": lambda path: files.append(path, [body]),
        "begin": lambda draft, path: drafts.update({draft: files.Draft(path)}),
        "add": lambda draft: write_all(drafts[draft].descriptor, body),
        "commit": lambda draft, **given: drafts[draft].commit(**given),
        "close": lambda draft: drafts.pop(draft).close(),
        "temporary": lambda parent: files.make_leftover(parent, lambda name: os.mkdir(name, 0o700)),
        "run": lambda **given: run(call, body, **given),
        "start": start, "exchange": lambda **given: exchange(call, body, **given), "end": end,
    }
    try:
        value = operations[request["op"]](**request["args"])
    except Exception as error:
        # urllib wraps the error that says what went wrong.
        cause = error.args[0] if error.args and isinstance(error.args[0], OSError) else error
        reason = str(getattr(cause, "strerror", None) or cause).replace("HTTP Error", "HTTP")
        code = errno.errorcode.get(getattr(cause, "errno", 0))
        return send({"type": "error", "id": call, "code": code, "reason": reason[:1000]})
    value, body = value if isinstance(value, tuple) else (value, b"")
    send({"type": "answer", "id": call, "value": value}, body)


def serve() -> None:
    try:
        while len(lengths := sys.stdin.buffer.read(8)) == 8:
            request = json.loads(sys.stdin.buffer.read(int.from_bytes(lengths[:4], "big")))
            body = sys.stdin.buffer.read(size := int.from_bytes(lengths[4:], "big"))
            if len(body) < size:
                break
            if request["slow"]:
                threading.Thread(target=answer, args=(request, body), daemon=True).start()
            else:
                answer(request, body)
    finally:
        leave()


def main() -> None:
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: threading.Thread(target=leave).start())
    os.write(1, GREETING)
    # No heartbeat until the worker, which may still be booting, has spoken.
    sys.stdin.buffer.peek()  # type: ignore[attr-defined]
    threading.Thread(target=serve, daemon=True).start()
    while True:
        time.sleep(HEARTBEAT_SECONDS)
        send({"type": "heartbeat"})


main()
