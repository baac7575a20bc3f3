"""A unified diff of two modules that does not list what was only renumbered."""

import difflib
import re

_NUMBERED = re.compile(r"((?<=%)\d+\b|^\d+(?=:))")
_DEFINED = re.compile(r"^ *%(\d+) =|^(\d+):")
_ATTACHED = re.compile(r",? ![\w.]+ !\d+| #\d+| +; preds.*")


def _parts(module: str) -> dict[str, list[str]]:
    """The lines of each function, and of the globals. Metadata and attributes are left out."""
    parts: dict[str, list[str]] = {"globals": []}
    lines = parts["globals"]
    for line in module.splitlines():
        if line.startswith("define "):
            lines = parts.setdefault(line[line.index("@") :].partition("(")[0], [])
        if line and not line.startswith(("!", ";", "attributes ")):
            lines.append(_ATTACHED.sub("", line))
        if line == "}":
            lines = parts["globals"]
    return parts


def _renumbered(before: list[str], after: list[str]) -> list[str]:
    """Gives the old lines the numbers that their values have now. One that is gone is %old7."""
    shape, new_shape = ([_NUMBERED.sub("", line) for line in lines] for lines in (before, after))
    now = dict(zip(_NUMBERED.findall(before[0]), _NUMBERED.findall(after[0]), strict=False))
    for old, new, length in difflib.SequenceMatcher(None, shape, new_shape).get_matching_blocks():
        for i in range(length):
            if was := _DEFINED.match(before[old + i]):
                now[was[1] or was[2]] = _NUMBERED.findall(after[new + i])[0]
    defined = {found[1] or found[2] for line in before if (found := _DEFINED.match(line))}
    now = {number: f"old{number}" for number in defined} | now
    return [_NUMBERED.sub(lambda found: now.get(found[0], found[0]), line) for line in before]


def ir_diff(before: str, after: str) -> str:
    old, new = _parts(before), _parts(after)
    lines: list[str] = []
    for name in old | new:
        was, now = old.get(name, []), new.get(name, [])
        if was != now:
            was = _renumbered(was, now) if was and now else was
            lines += difflib.unified_diff(was, now, name, name, lineterm="")
    if not lines and before != after:  # Only attributes or metadata have changed.
        lines += difflib.unified_diff(
            before.splitlines(), after.splitlines(), "before", "after", lineterm=""
        )
    return "".join(line + "\n" for line in lines)
