"""A count with its noun, for messages."""


def counted(count: int, noun: str) -> str:
    """A count and its noun, as in '1 round' and '2 matches'."""
    return f"{count} {noun}{'' if count == 1 else 'es' if noun.endswith('ch') else 's'}"
