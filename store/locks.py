"""A lock that a forked child never finds held."""

import os
import threading


def fork_safe_lock() -> threading.Lock:
    """For a module to keep. A fork waits for it, as the thread that holds it is not copied."""
    lock = threading.Lock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock
