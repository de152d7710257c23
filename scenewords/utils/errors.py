"""The exception type whose message is shown to users."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class ScenewordsError(ValueError):
    """Invalid input. The message is one line that names the cause and, if possible, the remedy."""

    def _render_traceback_(self) -> list[str]:
        """Make IPython show the message in place of a traceback."""
        return [str(self)]


def create_unknown_name_error(category: str, name: str, choices: Iterable[str]) -> ScenewordsError:
    """Return the error for a `name` that is not among `choices`, with the closest match."""
    choices_by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(name.lower(), choices_by_lower_case, n=1)
    suggestion = f" Did you mean '{choices_by_lower_case[matches[0]]}'?" if matches else ""
    choice_list = ", ".join(choices_by_lower_case.values())
    return ScenewordsError(
        f"There is no {category} '{name}'.{suggestion} Choose from: {choice_list}."
    )
