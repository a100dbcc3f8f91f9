"""Options that several commands share, and the rule that no option is dropped."""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import Any

from typer.core import TyperGroup

from staffcast.errors import InputError

Command = Callable[..., None]


def option_group(
    gather: Callable[..., object], parameter: str = "options"
) -> Callable[[Command], Command]:
    """A decorator that gives a command `gather`'s options, and its result as `parameter`."""
    shared = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            options = gather(**{name: arguments.pop(name) for name in shared})
            command(**arguments, **{parameter: options})

        parameters = [
            each.replace(kind=inspect.Parameter.KEYWORD_ONLY)
            for name, declared in inspect.signature(command).parameters.items()
            for each in (shared.values() if name == parameter else [declared])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


class RefusingRepeats(TyperGroup):
    """Typer keeps the last copy of an option that takes one value, and says nothing."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        resolved = super().resolve_command(ctx, args)
        command: Any = resolved[1]
        rest = list(resolved[2])
        while isinstance(command, TyperGroup) and rest:
            command = command.get_command(ctx, rest.pop(0))
        if command and not isinstance(command, TyperGroup):
            lenient = command.context_class(command, resilient_parsing=True)
            for option, copies in Counter(command.make_parser(lenient).parse_args(rest)[2]).items():
                if copies > 1 and not option.multiple:
                    raise InputError(f"{option.opts[0]} is given {copies} times. Give it once.")
        return resolved
