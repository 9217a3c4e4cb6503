"""Processes for chapters, each forked from one that has the heavy libraries loaded.

Importing them takes longer than most chapters' own work. Where there is no fork, each process starts afresh.
"""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import LocalProvisioner

T = TypeVar("T")
# One thread each: with two chapters at once more threads are slower, and sums could change order.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_FIXED = ONE_THREAD | {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # every kernel loads a debugger, which would print a warning
}
_LOADED = [
    *("ipykernel.kernelapp", "ipykernel.debugger", "taxilib.study.chapter"),
    *("sklearn.ensemble", "xgboost", "seaborn", "matplotlib.backends.backend_pdf"),
]
_CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
_CONTEXT.set_forkserver_preload(_LOADED)


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Set environment variables, which new processes inherit, for a while."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def processes() -> Iterator[None]:
    """Allow `apart` and `kernel_in` for a while, and then stop whatever they left running."""
    others = set(multiprocessing.active_children())
    with environment(**_FIXED):
        try:
            yield
        finally:
            for process in set(multiprocessing.active_children()) - others:
                process.kill()


def _given(variables: dict[str, str], function: Callable[..., T], *args: Any) -> T:
    gc.freeze()  # or every search for garbage would go through the libraries' objects again
    os.environ.clear()
    os.environ.update(variables)
    return function(*args)


def apart(function: Callable[..., T], *args: Any) -> T:
    """Return a function's result from a process of its own, which takes the memory it used with it."""
    with ProcessPoolExecutor(1, _CONTEXT) as process:
        return process.submit(_given, dict(os.environ), function, *args).result()


def _serve(folder: Path, connection: str) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.chdir(folder)
    quiet = ["--log-level=CRITICAL", "--HistoryManager.enabled=False"]
    IPKernelApp.launch_instance(["-f", connection, *quiet], parent_handle=os.getppid())


class _Forked(LocalProvisioner):
    """Starts a kernel as a `multiprocessing` process, and so always in this interpreter."""

    child: Any = None

    async def launch_kernel(self, cmd: list[str], **options: Any) -> Any:
        manager: Any = self.parent
        arguments = (dict(os.environ), _serve, manager.folder, manager.connection_file)
        self.child = _CONTEXT.Process(target=_given, args=arguments)
        self.child.start()
        return self.connection_info

    @property
    def has_process(self) -> bool:
        return self.child is not None

    async def poll(self) -> int | None:
        return self.child.exitcode

    async def wait(self) -> int | None:
        self.child.join()
        return self.child.exitcode

    async def send_signal(self, signum: int) -> None:
        self.child.kill()  # a chapter's kernel is signalled only to end it

    async def kill(self, restart: bool = False) -> None:
        self.child.kill()


def kernel_in(work: Path) -> type[AsyncKernelManager]:
    """Return the kernel manager, for papermill, of kernels that start in the folder `work`."""

    class Manager(AsyncKernelManager):
        folder = work
        kernel_spec = KernelSpec(argv=["python"], language="python")

        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            self.provisioner = _Forked(parent=self, kernel_spec=self.kernel_spec)

    return Manager
