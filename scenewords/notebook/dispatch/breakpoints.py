"""Make `breakpoint()` stop in a kernel, where debugpy ignores it unless a debugger is attached."""

import sys

from IPython.core.getipython import get_ipython
lazy import debugpy


def enable_breakpoints() -> None:
    """Select the hook now, and before each cell, since a debugger may attach at any time."""
    shell = get_ipython()
    if shell and hasattr(shell, "kernel"):
        _select_breakpoint_hook()
        shell.events.register("pre_run_cell", _select_breakpoint_hook)


def _select_breakpoint_hook(*_: object) -> None:
    """Stop in JupyterLab's debugger if it is enabled, and else in pdb."""
    is_attached = debugpy.is_client_connected()
    sys.breakpointhook = debugpy.breakpoint if is_attached else sys.__breakpointhook__
