"""Prints _options.pyi, the keywords' types, from the table of settings."""

from photopeak._keywords import PROJECTOR, RECON, SIMULATE, STUDY, Keyword, Table

HEAD = """\
# Made by ./run stubs from the table of settings.

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from photopeak._image import Image

_Path: TypeAlias = str | PathLike[str]
"""


def annotation(keyword: Keyword) -> str:
    words = ["Literal[" + ", ".join(f'"{word}"' for word in keyword.choices) + "]"] * bool(keyword.choices)
    if keyword.name == "device":
        return "object"
    if keyword.name == "region":
        return "str | Sequence[str] | None"
    if keyword.is_path:
        types = (
            ["_Path"] + ["Sequence[_Path]"] * keyword.is_list + ["Image", "ArrayLike"] * keyword.takes_image
        )
    elif keyword.kind == "str":
        types = (
            ["ArrayLike" if "," in keyword.value or keyword.name == "collimator" else "str"]
            if keyword.value
            else words
        )
    else:
        types = ["ArrayLike"] if keyword.is_list else [keyword.kind, *words]
    return " | ".join(types + ["bool"] * ("none" in keyword.choices) + ["None"])


def typed_dict(name: str, table: Table, base: str = "TypedDict") -> str:
    members = "".join(f"    {keyword.name}: {annotation(keyword)}\n" for keyword in table.values())
    return f"\nclass {name}({base}, total=False):\n{members}"


def without(argument: str, table: Table) -> Table:
    """For a function that has this argument with a wider type of its own."""
    return {name: keyword for name, keyword in table.items() if name != argument}


def text() -> str:
    outputs = {name: keyword for name, keyword in RECON.items() if name not in STUDY}
    return (
        HEAD
        + typed_dict("ArrayOptions", without("scatter", STUDY))
        + typed_dict("StudyOptions", {"scatter": STUDY["scatter"]}, "ArrayOptions")
        + typed_dict("ReconOptions", outputs, "StudyOptions")
        + typed_dict("ProjectorOptions", PROJECTOR)
        + typed_dict("SimulateOptions", without("like", SIMULATE))
    )


if __name__ == "__main__":
    print(text(), end="")
