from __future__ import annotations


class SaltException(Exception):
    def __init__(self, message: object = "") -> None:
        self.message = self.strerror = str(message)
        super().__init__(self.message)


class CommandExecutionError(SaltException):
    def __init__(self, message: object = "", info: object = None) -> None:
        self.error, self.info = str(message), info
        super().__init__(f"{str(message).rstrip('.')}. Additional info follows:\n\n{info}" if info else message)
        self.strerror_without_changes = self.strerror


class SaltInvocationError(SaltException, TypeError):
    pass


def __getattr__(name: str) -> type[SaltException]:
    """The others differ only in name."""
    if name not in PLAIN and name not in OF_COMMANDS:
        raise AttributeError(f"qctl has no salt.exceptions.{name}")
    globals()[name] = made = type(name, (SaltException if name in PLAIN else CommandExecutionError,), {})
    return made


OF_COMMANDS = "ArgumentValueError CheckError InvalidConfigError InvalidEntityError".split()
PLAIN = """AuthenticationError AuthorizationError CommandNotFoundError FileLockError LoaderError MinionError
NotImplemented PkgParseError SaltCacheError SaltClientError SaltCloudConfigError SaltCloudException
SaltConfigurationError SaltDeserializationError SaltMasterError SaltRenderError SaltReqTimeoutError SaltRunnerError
TemplateError TimedProcTimeoutError TimeoutError""".split()
