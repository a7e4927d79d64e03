"""The exceptions that users are meant to see, and the other failure that they can put right."""


class LogoError(Exception):
    """A problem that the user can put right. The message names the cause, and the file where there is one."""


class FileFault(LogoError):
    """What is wrong with a file, kept apart from its name, so that files with one fault can be counted together."""

    def __init__(self, name: object, fault: str) -> None:
        super().__init__(name, fault)
        self.name, self.fault = name, fault

    def __str__(self) -> str:
        return f"{self.name} {self.fault}."


def out_of_memory(error: Exception) -> bool:
    # By its words, since cuBLAS, the CPU and MPS raise a plain RuntimeError, and torch may not be imported.
    phrases = "out of memory", "can't allocate memory", "ALLOC_FAILED"
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
    )
