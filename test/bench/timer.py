"""timer.py REPORT COMMAND...: runs the command, and writes its times and peak memory to REPORT as JSON.

Node cannot read a child's peak memory, and takes milliseconds to fork, which would flatter every ratio.
"""
import json
import os
import sys
import time


def main(report: str, *argv: str) -> int:
    started = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ), 0)
    seconds = time.perf_counter() - started
    with open(report, "w") as file:
        json.dump({"seconds": seconds, "cpu": usage.ru_utime + usage.ru_stime, "mebibytes": usage.ru_maxrss / 1024}, file)
    return os.waitstatus_to_exitcode(status)


sys.exit(main(*sys.argv[1:]))
