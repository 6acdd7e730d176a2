#!/usr/bin/env python3
"""Calls a service in another qube of the sandbox, if dom0's policy allows it."""
import argparse
import base64
import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import threading

QREXEC_FAILED = 125
CHANNEL_CLOSED = 255


def send(source: int, daemon: socket.socket, prefix: bytes) -> None:
    with contextlib.suppress(OSError):
        daemon.sendall(prefix)
        while data := os.read(source, 65536):
            daemon.sendall(data)
        daemon.shutdown(socket.SHUT_WR)


def connect() -> socket.socket:
    """The path of a socket must be short, so it is named through its folder's descriptor."""
    folder = os.open(os.environ.get('QCTL_QUBE_INFO', '/run/qubes'), os.O_PATH)
    daemon = socket.socket(socket.AF_UNIX)
    daemon.connect(f'/proc/self/fd/{folder}/qrexec.sock')
    return daemon


def call(args: argparse.Namespace) -> int:
    daemon = connect()
    daemon.sendall(json.dumps([args.target, args.service]).encode() + b'\n')
    source, sinks, local = 0, {'stdout': sys.stdout.buffer, 'stderr': sys.stderr.buffer}, None
    if args.program:
        saved = {f'SAVED_FD_{number}': os.dup(number) for number in range(3)}
        (source, its_stdout), (its_stdin, sink) = os.pipe(), os.pipe()
        variables = {**os.environ, **{name: str(number) for name, number in saved.items()}}
        local = subprocess.Popen(
            args.program, stdin=its_stdin, stdout=its_stdout, pass_fds=list(saved.values()), env=variables)
        os.close(its_stdin)
        os.close(its_stdout)
        sinks['stdout'] = os.fdopen(sink, 'wb')
    status = CHANNEL_CLOSED
    with contextlib.suppress(ConnectionError):
        for line in daemon.makefile('rb'):
            kind, value = json.loads(line)
            if kind == 'exit':
                status = int(value)
                break
            if kind == 'ready':
                threading.Thread(target=send, args=(source, daemon, os.fsencode(args.prefix_data)), daemon=True).start()
                continue
            data = base64.b64decode(value)
            sinks[kind].write(re.sub(rb'[^\a\x08\t\n\r -~]', b'_', data) if getattr(args, kind) else data)
            sinks[kind].flush()
    with contextlib.suppress(BrokenPipeError):
        sinks['stdout'].close()
    return (local.wait() if local else 0) or status


def main() -> int:
    parser = argparse.ArgumentParser(prog='qrexec-client-vm', description=__doc__)
    parser.add_argument('-t', '--filter-escape-chars-stdout', dest='stdout', action='store_true')
    parser.add_argument('-T', '--filter-escape-chars-stderr', dest='stderr', action='store_true')
    parser.add_argument('--no-filter-escape-chars-stdout', dest='stdout', action='store_false', default=False)
    parser.add_argument('--no-filter-escape-chars-stderr', dest='stderr', action='store_false', default=False)
    parser.add_argument('-p', '--prefix-data', default='')
    parser.add_argument('--buffer-size', help='has no effect')
    parser.add_argument('--use-stdin-socket', action='store_true', help='has no effect')
    parser.add_argument('target')
    parser.add_argument('service', metavar='service[+argument]')
    parser.add_argument('program', nargs=argparse.REMAINDER, help='a local program to connect to the service')
    try:
        return call(parser.parse_args())
    except OSError as error:
        print(f'qrexec-client-vm: {error}', file=sys.stderr)
        return QREXEC_FAILED


sys.exit(main())
