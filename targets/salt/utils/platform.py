"""A target of qctl is always Linux."""
import os


def is_linux() -> bool:
    return True


def is_fedora() -> bool:
    return os.path.exists("/etc/fedora-release")


def is_aarch64() -> bool:
    return os.uname().machine == "aarch64"


def is_windows() -> bool:
    return False


is_darwin = is_freebsd = is_netbsd = is_openbsd = is_sunos = is_smartos = is_aix = is_windows
is_proxy = is_junos = is_photonos = is_smartos_zone = is_smartos_globalzone = is_windows
