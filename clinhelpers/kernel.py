"""The kernel that executes a notebook for a command: how it is started, and how Ctrl-C stops it."""

import asyncio
import os
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ipykernel.kernelspec import get_kernel_dict
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from traitlets.config import Config


@contextmanager
def kernel_options(environment: Mapping[str, str], sockets: Path) -> Iterator[dict[str, Any]]:
    """Yields papermill's options for a kernel of this very interpreter, whatever "python3" is registered as.

    Ctrl-C interrupts the kernel's cell, and is raised here once the kernel has been shut down. Raised
    at once, it would break off the client's pending tasks, and each would print a traceback.
    """
    interruption = _Interruption()

    class OwnSpec(KernelSpecManager):
        def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
            # Jupyter would expand $NAME in a value.
            escaped = {name: value.replace("$", "$$") for name, value in environment.items()}
            return KernelSpec(**get_kernel_dict(), env=escaped)

    class OwnKernel(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            super().__init__(kernel_spec_manager=OwnSpec(), **options)
            interruption.kernel = self

    # On a shared machine, a loopback port would let other users listen to the notebook's output.
    transport = {} if os.name == "nt" else {"transport": "ipc", "ip": f"{sockets}/kernel"}
    with interruption.deferred():
        yield {
            "kernel_manager_class": OwnKernel,
            "config": Config(KernelManager=transport),
            "on_cell_start": interruption.before_cell,
            "on_cell_executed": interruption.after_cell,
        }


class _Interruption:
    kernel: AsyncKernelManager

    def __init__(self) -> None:
        self._was_pressed = False
        self._cell_loop: asyncio.AbstractEventLoop | None = None  # Only while a cell is running.

    @contextmanager
    def deferred(self) -> Iterator[None]:
        is_main = threading.current_thread() is threading.main_thread()  # Only that one can handle a signal.
        earlier = signal.signal(signal.SIGINT, self._on_signal) if is_main else None
        try:
            yield
        finally:
            if earlier is not None:
                signal.signal(signal.SIGINT, earlier)
            if self._was_pressed:
                raise KeyboardInterrupt

    def before_cell(self, cell: Any, **_: Any) -> None:
        if self._was_pressed:
            raise InterruptedError
        self._cell_loop = asyncio.get_running_loop() if cell.cell_type == "code" else None

    def after_cell(self, **_: Any) -> None:
        self._cell_loop = None

    def _on_signal(self, *_: object) -> None:
        if self._cell_loop:
            asyncio.run_coroutine_threadsafe(self._stop_cell(by_force=self._was_pressed), self._cell_loop)
        self._was_pressed = True

    async def _stop_cell(self, by_force: bool) -> None:
        """A second Ctrl-C does not wait for a cell that is slow to stop."""
        if self.kernel.provisioner:
            await (self.kernel.provisioner.kill() if by_force else self.kernel.interrupt_kernel())
