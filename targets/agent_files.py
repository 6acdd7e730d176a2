"""The agent's primitives for files. src/dom0/host/ does the same for dom0."""
from __future__ import annotations

import errno
import fcntl
import os
import signal
import stat
import threading
from contextlib import closing, suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Iterator
    Request = dict[str, Any]

PIECE_BYTES = 1 << 20
UMASK = os.umask(0o077)
os.umask(UMASK)
CHANGED = OSError(errno.ESTALE, "another program is changing it")

# The agent takes this before it leaves. It is held while making what must then be undone, or must not be cut short.
making = threading.Lock()
leftovers: set[str] = set()
swept: set[str] = set()


def write_all(descriptor: int, data: bytes) -> None:
    left = memoryview(data)
    while left:
        left = left[os.write(descriptor, left):]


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


def remove_abandoned(folder: str) -> None:
    """Removes what an agent that was killed has left in a folder."""
    with suppress(OSError):
        for name in os.listdir(folder):
            parts, path = name.split("-"), f"{folder}/{name}"
            if len(parts) == 3 and parts[0] == ".qctl" and parts[1].isdigit():
                if not os.path.exists(f"/proc/{parts[1]}") and os.lstat(path).st_uid == os.geteuid():
                    remove(path)


def make_leftover(folder: str, make: Callable[[str], object]) -> str:
    path = os.path.join(folder, f".qctl-{os.getpid()}-{os.urandom(8).hex()}")
    if folder not in swept:
        swept.add(folder)
        remove_abandoned(folder)
    with making:
        make(path)
        leftovers.add(path)
    return path


def replace(path: str, make: Callable[[str], object]) -> None:
    """Has `make` build the new entry under another name, so that the path is either as it was or whole."""
    name = make_leftover(os.path.dirname(path) or ".", make)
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


def append(path: str, pieces: Iterable[bytes]) -> None:
    """Adds all of the pieces or, on a full disk, none."""
    with open(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NONBLOCK), "wb", buffering=0) as file:
        size = os.fstat(file.fileno()).st_size
        try:
            for piece in pieces:
                write_all(file.fileno(), piece)
        except OSError:
            file.truncate(size)
            raise


def overwrite(path: str, draft: str, read_size: int | None, wanted: Request) -> None:
    """Puts a draft's bytes into the file itself. What others have appended past `read_size` then follows them."""
    with making, open(os.open(path, os.O_RDWR | os.O_NOFOLLOW), "r+b", buffering=0) as file:
        handle = file.fileno()
        old = os.fstat(handle)
        source = old.st_size if read_size is None else read_size
        # Zeros take the room first, so a full disk changes nothing, and later appends land behind them.
        room = max(0, os.stat(draft).st_size - source)
        append(path, (bytes(min(PIECE_BYTES, room - done)) for done in range(0, room, PIECE_BYTES)))
        if (wanted["uid"], wanted["gid"], wanted["mode"]) != (old.st_uid, old.st_gid, stat.S_IMODE(old.st_mode)):
            os.fchown(handle, wanted["uid"], wanted["gid"])
            os.fchmod(handle, wanted["mode"])
        added = b"" if read_size is None else b"".join(pieces_of(path, read_size))
        for piece in pieces_of(draft):
            write_all(handle, piece)
        write_all(handle, added.replace(b"\0", b"", room))
        source += len(added)
        if file.tell() < source:
            while piece := os.pread(handle, PIECE_BYTES, source):
                write_all(handle, piece)
                source += len(piece)
            file.truncate()
        os.fdatasync(handle)


def is_open_for_writing(descriptor: int) -> bool:
    """The kernel grants no lease on such a file. Should another open it meanwhile, the signal is a harmless one."""
    try:
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN
    return False


class Draft:
    """A file that has no name until it is whole, so that a qube which dies while writing keeps nothing of it."""

    def __init__(self, path: str) -> None:
        self.path, self.name, folder = path, "", os.path.dirname(path) or "."
        try:
            self.descriptor = os.open(folder, os.O_WRONLY | os.O_TMPFILE, 0o600)
        except OSError:  # Some file systems, such as FAT and NFS, have no such files.
            self.name = make_leftover(folder, self.create)
        self.content = f"/proc/self/fd/{self.descriptor}"

    def create(self, name: str) -> None:
        self.descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)

    def commit(self, attributes: Request, based_on: Request | None = None) -> None:
        found = describe(self.path)
        old = found if found and found["kind"] == "file" else {}
        wanted = {"uid": -1, "gid": -1, "mode": 0o666 & ~UMASK, **old, **attributes}
        os.fchown(self.descriptor, wanted["uid"], wanted["gid"])
        if old:
            copy_extended_attributes(self.path, self.descriptor)
        os.fchmod(self.descriptor, wanted["mode"])
        if old:
            os.fdatasync(self.descriptor)
        if based_on is not None and bool(based_on) != os.path.isfile(self.path):
            raise CHANGED
        if not based_on:
            if (old and os.lstat(self.path).st_nlink > 1) or not self.rename():
                overwrite(self.path, self.content, None, wanted)
            return
        import hashlib
        with open(self.path, "rb") as file:
            shared = os.fstat(file.fileno()).st_nlink > 1 or is_open_for_writing(file.fileno())
            if hashlib.sha256(file.read(based_on["size"])).hexdigest() != based_on["sha256"]:
                raise CHANGED
            if shared or file.peek(1) or not self.rename():
                overwrite(self.path, self.content, based_on["size"], wanted)
            elif late := file.read():  # It went to the old file in the moment before that lost its name.
                append(self.path, [late])

    def rename(self) -> bool:
        """False where the file is a mount point."""
        try:
            if self.name:
                os.rename(self.name, self.path)
            else:
                # Python follows the link in /proc only if given a descriptor, which an absolute path leaves unused.
                replace(self.path, lambda name: os.link(self.content, name, src_dir_fd=self.descriptor))
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            return False
        return True

    def close(self) -> None:
        os.close(self.descriptor)
        remove(self.name)


def write(path: str, pieces: Iterable[bytes], attributes: Request, based_on: Request | None = None) -> None:
    with closing(Draft(path)) as draft:
        for piece in pieces:
            write_all(draft.descriptor, piece)
        draft.commit(attributes, based_on)
