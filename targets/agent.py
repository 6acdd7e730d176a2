"""qctl's agent: a few primitives, served on stdin and stdout for the length of one run.

It arrives on stdin, is never written to disk, and knows no states. Each frame is two big-endian 32-bit lengths,
a JSON header and a body of bytes. src/host/agent/ is the other end.
"""
from __future__ import annotations

import errno
import json
import os
import select
import signal
import stat
import sys
import threading
import time
from contextlib import closing, suppress
from subprocess import DEVNULL, PIPE, STDOUT, Popen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator, NoReturn
    Request = dict[str, Any]

GREETING = b"\n\0qctl-agent\0"
HEARTBEAT_SECONDS = 5
KILL_GRACE_SECONDS = 1
SHORTEST_PAUSE, LONGEST_PAUSE = 0.0001, 0.05  # Between two looks at a quiet command.
PIECE_BYTES = 1 << 20
UMASK = os.umask(0o077)
os.umask(UMASK)

leaving = threading.Event()
sending = threading.Lock()
# Held while making anything that `leave` must undo, so that nothing is made after it has begun.
making = threading.Lock()
commands: set[Popen[bytes]] = set()
leftovers: set[str] = set()
drafts: dict[int, Draft] = {}


def write_all(descriptor: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left):]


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
        for path in list(leftovers):
            with suppress(OSError):
                remove(path)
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


def describe(path: str, follow: bool = False) -> Request | None:
    try:
        found = os.stat(path, follow_symlinks=follow)
    except (FileNotFoundError, NotADirectoryError):
        return None
    kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "directory", stat.S_IFLNK: "link"}
    kind = kinds.get(stat.S_IFMT(found.st_mode), "other")
    return {"kind": kind, "mode": stat.S_IMODE(found.st_mode), "uid": found.st_uid, "gid": found.st_gid,
            "size": found.st_size, "atime": found.st_atime, "mtime": found.st_mtime, "ctime": found.st_ctime,
            "linkTarget": os.readlink(path) if kind == "link" else None}


def list_folder(path: str, most: int) -> list[Request]:
    names = os.listdir(path)
    if len(names) > most:
        raise OSError(errno.E2BIG, f"it has more than {most} entries")
    return [{**info, "name": name} for name in names if (info := describe(f"{path}/{name}"))]


def pieces_of(path: str, offset: int = 0, length: int = PIECE_BYTES) -> Iterator[bytes]:
    """A named pipe is never waited for."""
    with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as file:
        if offset:
            file.seek(offset)
        while piece := file.read(length):
            yield piece


def peek(path: str, most: int, follow: bool = False) -> tuple[Request | None, bytes]:
    """Describes a path, and reads it too if it is a small file. A later read tells why this one failed."""
    found = describe(path, follow)
    if found and found["kind"] == "file" and 0 < found["size"] <= most:
        with suppress(OSError):
            return found, next(pieces_of(path, length=found["size"] + 1), b"")
    return found, b""


def hash_file(path: str, algorithm: str) -> str:
    import hashlib
    digest = hashlib.new(algorithm, usedforsecurity=False)
    for piece in pieces_of(path):
        digest.update(piece)
    return digest.hexdigest()


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil
        shutil.rmtree(path)
    elif describe(path):
        os.unlink(path)
    leftovers.discard(path)


def make_leftover(prefix: str, make: Callable[[str], object]) -> str:
    path = prefix + os.urandom(8).hex()
    with making:
        make(path)
        leftovers.add(path)
    return path


def replace(path: str, make: Callable[[str], object]) -> None:
    """Has `make` build the new entry under another name, so that the path is either as it was or whole."""
    name = make_leftover(os.path.join(os.path.dirname(path), ".qctl-"), make)
    try:
        os.rename(name, path)
    finally:
        remove(name)


def link(target: str, path: str, hard: bool) -> None:
    replace(path, lambda name: os.link(target, name, follow_symlinks=False) if hard else os.symlink(target, name))


def set_attributes(path: str, uid: int = -1, gid: int = -1, mode: int | None = None,
                   atime: float | None = None, mtime: float | None = None) -> None:
    before = os.lstat(path)
    if (uid, gid) != (-1, -1):
        os.lchown(path, uid, gid)
    if mode is not None and not stat.S_ISLNK(before.st_mode):
        os.chmod(path, mode)
    if (atime, mtime) != (None, None):
        times = (before.st_atime if atime is None else atime, before.st_mtime if mtime is None else mtime)
        os.utime(path, times, follow_symlinks=False)


def make_folder(path: str, **attributes: int) -> None:
    os.mkdir(path, attributes.get("mode", 0o777))
    try:
        set_attributes(path, **attributes)
    except OSError:
        os.rmdir(path)
        raise


def copy_extended_attributes(path: str, descriptor: int) -> None:
    """Among them are the SELinux label and the ACL. Not every file system has them, and only root may set all."""
    try:
        for key in set(os.listxattr(path)) - {"security.ima", "security.evm"}:
            os.setxattr(descriptor, key, os.getxattr(path, key))
    except OSError as error:
        if error.errno not in (errno.ENOTSUP, errno.EPERM, errno.EACCES):
            raise


class Draft:
    """A file that has no name until it is whole, so that a qube which dies while writing keeps nothing of it."""

    def __init__(self, path: str) -> None:
        self.path, self.name, folder = path, "", os.path.dirname(path) or "."
        try:
            self.descriptor = os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o600)
        except OSError:  # Some file systems, such as FAT and NFS, have no such files.
            self.name = make_leftover(f"{folder}/.qctl-", self.create)

    def create(self, name: str) -> None:
        self.descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)

    def commit(self, attributes: Request) -> None:
        found = describe(self.path)
        old = found if found and found["kind"] == "file" else {}
        wanted = {"uid": -1, "gid": -1, "mode": 0o666 & ~UMASK, **old, **attributes}
        os.fchown(self.descriptor, wanted["uid"], wanted["gid"])
        if old:
            copy_extended_attributes(self.path, self.descriptor)
        os.fchmod(self.descriptor, wanted["mode"])
        if old:
            os.fdatasync(self.descriptor)
        if self.name:
            return os.rename(self.name, self.path)
        # Python follows the link in /proc only where it is given a descriptor, which an absolute path leaves unused.
        replace(self.path, lambda name: os.link(f"/proc/self/fd/{self.descriptor}", name, src_dir_fd=self.descriptor))

    def close(self) -> None:
        os.close(self.descriptor)
        remove(self.name)


def write(path: str, pieces: Iterable[bytes], attributes: Request) -> None:
    with closing(Draft(path)) as draft:
        for piece in pieces:
            write_all(draft.descriptor, piece)
        draft.commit(attributes)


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
    write(path, pieces(), {})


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
        background: bool = False) -> Request:
    who, output = identity or {}, DEVNULL if background else PIPE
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
            "uid": os.geteuid(), "gid": os.getegid(), "umask": UMASK, "environment": dict(os.environ)}


def answer(request: Request, body: bytes) -> None:
    call = request["id"]
    operations: dict[str, Callable[..., object]] = {
        "facts": facts, "stat": describe, "list": list_folder, "hash": hash_file, "realpath": os.path.realpath,
        "mkdir": make_folder, "link": link, "remove": remove, "attributes": set_attributes, "rename": os.rename,
        "peek": peek, "user": find_user, "group": find_group, "download": download,
        "read": lambda **part: (None, next(pieces_of(**part), b"")),
        "copy": lambda source, path, attributes: write(path, pieces_of(source), attributes),
        "write": lambda path, attributes: write(path, [body], attributes),
        "begin": lambda draft, path: drafts.update({draft: Draft(path)}),
        "add": lambda draft: write_all(drafts[draft].descriptor, body),
        "commit": lambda draft, attributes: drafts[draft].commit(attributes),
        "close": lambda draft: drafts.pop(draft).close(),
        "temporary": lambda: make_leftover(
            os.path.join(os.environ.get("TMPDIR") or "/tmp", "qctl-"), lambda name: os.mkdir(name, 0o700)),
        "run": lambda **given: run(call, body, **given),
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
