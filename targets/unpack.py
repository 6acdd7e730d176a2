"""Reads a tar or zip archive for archive.extracted.

The request comes as JSON on stdin, and the list of members goes to stdout. With `into`, each regular file is also
written there under its position in that list. No name from the archive is ever used as a path here.
"""

import json
import shutil
import stat
import subprocess
import sys
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

Member = dict[str, str | int | float | None]
Entry = tuple[Member, Callable[[], IO[bytes] | None]]

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MAX_LINK_BYTES = 4096


def tar_kind(info: tarfile.TarInfo) -> str:
    kinds = {"file": info.isreg, "directory": info.isdir, "link": info.issym, "hardlink": info.islnk}
    return next((kind for kind, test in kinds.items() if test()), "other")


def tar_entries(path: str) -> Iterator[Entry]:
    with open(path, "rb") as file:
        is_zstd = file.read(4) == ZSTD_MAGIC
    zstd = subprocess.Popen(["zstd", "-dcq", "--", path], stdout=subprocess.PIPE) if is_zstd else None
    with tarfile.open(fileobj=zstd.stdout, mode="r|") if zstd else tarfile.open(path) as archive:
        for info in archive:
            member: Member = {"name": info.name, "kind": tar_kind(info), "target": info.linkname}
            member |= {"mode": info.mode & 0o7777, "mtime": info.mtime}
            member |= {"user": info.uname, "group": info.gname, "uid": info.uid, "gid": info.gid}
            yield member, partial(archive.extractfile, info)
    if zstd:
        zstd.communicate()
        if zstd.returncode != 0:
            raise OSError("zstd failed")


def zip_entries(path: str, password: str | None) -> Iterator[Entry]:
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            if info.flag_bits & 1 and not password:
                raise ValueError("it is password-protected; set the 'password' argument")
            read = partial(archive.open, info, pwd=password.encode() if password else None)
            mode = info.external_attr >> 16
            kind = "directory" if info.is_dir() else "link" if stat.S_ISLNK(mode) else "file"
            target = read().read(MAX_LINK_BYTES).decode(errors="surrogateescape") if kind == "link" else ""
            member: Member = {"name": info.filename, "kind": kind, "target": target}
            yield member | {"mode": mode & 0o777 or None, "mtime": time.mktime(info.date_time + (0, 0, -1))}, read


def main() -> None:
    request = json.load(sys.stdin)
    path, into = request["path"], request.get("into")
    entries = zip_entries(path, request.get("password")) if request["format"] == "zip" else tar_entries(path)
    members: list[Member] = []
    for member, read in entries:
        if len(members) == request["limit"]:
            raise ValueError(f"it has more than {request['limit']} members")
        source = read() if into and member["kind"] == "file" else None
        if source:
            with source, open(f"{into}/{len(members)}", "xb") as copy:
                shutil.copyfileobj(source, copy)
        members.append(member)
    json.dump(members, sys.stdout, separators=(",", ":"))


try:
    main()
except Exception as error:  # Each decompressor has errors of its own, and all of them are for the user.
    sys.exit(str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__)
