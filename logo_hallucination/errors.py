"""The one exception that users are meant to see, and the other failure that they can put right."""


class LogoError(Exception):
    """A problem that the user can put right. The message names the cause, and the file where there is one."""


def out_of_memory(error: Exception) -> bool:
    # By its words, since cuBLAS, the CPU and MPS raise a plain RuntimeError, and torch may not be imported.
    phrases = "out of memory", "can't allocate memory", "ALLOC_FAILED"
    return isinstance(error, MemoryError) or (
        isinstance(error, RuntimeError) and any(phrase in str(error) for phrase in phrases)
    )
