"""Handle the parent's requests, one at a time, until it closes the pipe."""

import faulthandler
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock
from time import monotonic, process_time
from typing import Any

import numpy as np

from . import audit_hooks, protocol
from .arguments import deserialize_argument, is_rng, serialize_argument, was_modified, was_rng_used
from .call_monitor import CallMonitor
from .challenge import ChallengeRun
from .exceptions import serialize_error
from .import_hook import wrap_imports
from .limits import apply_limits, restrict_allocations
from .memory import measure_memory
from .process_state import (
    ProcessState,
    get_global_rng_state,
    preserve_global_generators,
    seed_global_generators,
)
from .routing import RoutedPackage, bind_arguments
from .serialization import coerce_result, subsample_rows

PACKAGE_NAME = "_submission"


class Server:
    """A fork server passes the `monitor` that it installed before importing the libraries."""

    def __init__(self, monitor: CallMonitor | None = None) -> None:
        self._incoming, self._outgoing = audit_hooks.detach_pipes()
        self._output = audit_hooks.OutputCapture()
        self._lock = RLock()
        self._is_importing_library = False
        self._called_exercises: set[str] = set()
        self._substituted_exercises: list[str] = []

        setup = protocol.receive_message(self._incoming)
        self._hard_timeout = setup["hard_timeout"]
        self._hard_import_timeout = setup["hard_import_timeout"]
        self._monitor = monitor or CallMonitor(setup["monitored_calls"])
        self._package = RoutedPackage(
            PACKAGE_NAME,
            Path(setup["directory"]),
            {path: source.tobytes() for path, source in setup["sources"].items()},
            modules=setup["modules"],
            skipped_modules=setup["skipped_modules"],
            route_call=self._route_call,
            on_loading=lambda module: self._send_message(loading=module),
            load_error=BaseException,
        )
        self._challenge = ChallengeRun(**setup["challenge"]) if "challenge" in setup else None
        apply_limits(setup["megabytes"], setup["max_processes"])
        seed_global_generators(0)  # This imports np.random, which the import hook needs.
        self._initial_state = ProcessState()
        baseline_megabytes = measure_memory().megabytes
        if not self._challenge:  # Its libraries are already loaded.
            wrap_imports(self._discount_import)
        audit_hooks.install_audit_hook(setup["hidden_directories"])
        self._send_message(baseline_megabytes=baseline_megabytes)

    def serve_forever(self) -> None:
        while True:
            request = protocol.receive_message(self._incoming)
            request_id = request.pop("request_id")
            _schedule_exit(self._hard_timeout)
            try:
                if self._challenge:
                    reply = self._challenge.run_entry(self._package)
                else:
                    reply = self._handle_request(**request)
            except BaseException as error:
                reply = {"error": serialize_error(error, self._package)}
            self._output.redirect_streams()  # The submission may have replaced them.
            self._send_message(
                **reply,
                request_id=request_id,
                printed_output=self._output.pop_text(),
                library_calls=self._monitor.calls,
                peak_megabytes=measure_memory().peak_megabytes,
                is_reusable=self._initial_state.is_restorable(),
            )
            self._monitor.calls.clear()
            faulthandler.cancel_dump_traceback_later()

    def _handle_request(
        self, module: str, name: str, reset: bool, allocation_megabytes: int = 0, **call: Any
    ) -> dict[str, Any]:
        """Load an exercise and, if arguments are given, call it.

        `reset` first discards the state that earlier requests left. `allocation_megabytes`, unless
        0, limits what this worker may allocate after the load.
        """
        if reset:
            self._package.unload_modules()
            self._initial_state.restore_settings()
            self._substituted_exercises = []
        function = self._package.get_function(module, name)
        if allocation_megabytes:
            restrict_allocations(allocation_megabytes)
        return self._call_exercise(function, **call) if call else {"value": None}

    def _call_exercise(
        self, function: Callable[..., Any], args: list[Any], row_stride: int, substituted: list[str]
    ) -> dict[str, Any]:
        self._called_exercises = set()
        self._substituted_exercises = substituted
        arguments = [deserialize_argument(argument) for argument in args]
        has_rng = any(map(is_rng, args))
        if has_rng:
            seed_global_generators(None)  # Else a fixed seed could leave their state unchanged.
        initial_state = get_global_rng_state() if has_rng else None
        self._monitor.calls.clear()

        value = coerce_result(function(*arguments))

        used_global_rng = has_rng and initial_state != get_global_rng_state()
        value = subsample_rows(value, row_stride)
        if isinstance(value, np.ndarray) and value.nbytes > protocol.MAX_ARRAY_BYTES // 2:
            value = f"huge array, of shape {value.shape}"
        return {
            "value": value,
            "mutated_argument_indices": [
                index for index in range(len(args)) if was_modified(args[index], arguments[index])
            ],
            "used_rng_argument": any(map(was_rng_used, arguments, args, strict=True)),
            "used_global_rng": used_global_rng,
        }

    def _route_call(
        self, name: str, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]
    ) -> Any:
        """Call the submitted `function` or, if it is substituted, get the parent's result."""
        if name not in self._called_exercises:
            self._called_exercises.add(name)
            self._send_message(calling=name)
        if name not in self._substituted_exercises:
            return function(*args, **kwargs)
        bound = bind_arguments(function, args, kwargs)
        with self._lock:
            self._send_message(
                substituting=name,
                args=[serialize_argument(value) for value in bound.args],
                kwargs={key: serialize_argument(value) for key, value in bound.kwargs.items()},
            )
            reply = protocol.receive_message(self._incoming)
        if "error" in reply:
            raise ValueError(f"even a correct {name} fails on this call: {reply['error']}")
        value = reply["value"]
        return tuple(value) if isinstance(value, list) else value[()]

    @contextmanager
    def _discount_import(self, name: str) -> Iterator[None]:
        """Keep an import out of the result, which must not depend on who imports a module first."""
        if self._is_importing_library:  # The outermost import covers this one.
            yield
        elif name.partition(".")[0] == PACKAGE_NAME:
            with preserve_global_generators():
                yield
        else:
            with self._measure_library_import(), preserve_global_generators():
                yield

    @contextmanager
    def _measure_library_import(self) -> Iterator[None]:
        """Report the time and memory of the block, and discard its monitored calls."""
        self._is_importing_library = True
        self._send_message(importing=True)
        _schedule_exit(self._hard_timeout + self._hard_import_timeout)
        library_calls = dict(self._monitor.calls)
        initial_megabytes = measure_memory().megabytes
        initial_cpu_seconds = process_time()
        start_time = monotonic()
        try:
            yield
        finally:
            self._initial_state.record_library_defaults()
            self._monitor.calls = library_calls
            self._is_importing_library = False
            _schedule_exit(self._hard_timeout)
            cost = {
                "cpu_seconds": process_time() - initial_cpu_seconds,
                "wall_seconds": monotonic() - start_time,
                "megabytes": measure_memory().megabytes - initial_megabytes,
            }
            self._send_message(import_cost=cost)

    def _send_message(self, **message: Any) -> None:
        with self._lock:
            protocol.send_message(self._outgoing, message)


def _schedule_exit(seconds: float) -> None:
    """Exit after `seconds`. If the parent were killed, nothing else would end an infinite loop."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
