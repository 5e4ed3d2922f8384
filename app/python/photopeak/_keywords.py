"""Keywords, which come from the same table of settings as the command's flags."""

from __future__ import annotations

import numbers
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from photopeak import _core
from photopeak._messages import in_keywords

if TYPE_CHECKING:
    from photopeak._core import Encoded

Function = TypeVar("Function", bound=Callable[..., Any])


class Keyword(NamedTuple):
    flag: str
    group: str
    help: str
    value: str
    """Stands for the value and gives its unit, such as "MM". Empty if only the choices will do."""
    choices: list[str]
    kind: str
    """ "bool", "int", "float" or "str": of the value, or of each in a list."""
    is_list: bool
    is_path: bool
    takes_image: bool

    @property
    def name(self) -> str:
        return self.flag.replace("-", "_")

    def texts(self, value: object) -> list[bytes]:
        """The value as it would be typed after the flag."""
        if isinstance(value, bool | np.bool_):
            word = "auto" if value else "none"
            if self.kind != "bool" and not {word, "none"} <= set(self.choices):
                raise TypeError(f"{self.name} cannot be {value}")
            return [(str(value) if self.kind == "bool" else word).encode()]
        if self.is_path and isinstance(value, str | bytes | os.PathLike):
            is_choice = isinstance(value, str) and value.lower().partition(":")[0] in self.choices
            return [os.fsencode(value) if is_choice else absolute(value)]
        if isinstance(value, str) or (isinstance(value, numbers.Real) and not self.is_path):
            return [os.fsencode(str(value))]
        items = value.tolist() if hasattr(value, "tolist") and not self.is_path else value
        if isinstance(items, numbers.Real) and not self.is_path:
            return self.texts(items)
        if isinstance(items, list | tuple) and (self.is_list or not self.is_path):
            texts = [text for item in items for text in self.texts(item)]
            return texts if self.is_list or self.kind != "str" else [b",".join(texts)]
        wanted = "a path or a photopeak.Image" if self.takes_image else "a path"
        raise TypeError(
            f"{self.name} takes {wanted if self.is_path else self.syntax()}, not {type(value).__name__}"
        )

    def syntax(self) -> str:
        if self.kind == "bool":
            return "True or False"
        return " | ".join([self.value] * bool(self.value) + [f'"{choice}"' for choice in self.choices])


Table = dict[str, Keyword]


def absolute(path: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> bytes:
    """A study outlasts the working folder. A last slash, which asks for a DICOM series, is kept."""
    name = os.path.expanduser(os.fsencode(path))
    if b"\0" in name:
        raise ValueError("a path cannot hold a null character")
    return os.path.join(os.getcwdb(), name) if name and not os.path.isabs(name) else name


def _table(rows: Iterable[_core.Setting]) -> Table:
    return {keyword.name: keyword for keyword in map(Keyword._make, rows)}


RECON = _table(_core.job_table())
SCANS = RECON.pop("scans")
STUDY = {name: keyword for name, keyword in RECON.items() if keyword.group != "Output"}
PROJECTOR = {
    name: keyword for name, keyword in RECON.items() if keyword.group == "Device" or name == "subsets"
}
READING = {name for name, keyword in RECON.items() if keyword.group == "Input"} | {"seed"}
SIMULATE = _table(_core.simulation_table())
SIMULATED = SIMULATE.pop(next(iter(SIMULATE)))


def encode(function: str, table: Table, given: Mapping[str, object]) -> Encoded:
    """The keywords as the compiled half takes them. One that is None is left as it was."""
    from photopeak._image import Image

    encoded: Encoded = {}
    for name, value in given.items():
        if name not in table:
            import difflib

            hint = "".join(f"; did you mean '{near}'?" for near in difflib.get_close_matches(name, table, 1))
            raise TypeError(f"{function}() got an unexpected keyword argument '{name}'{hint}")
        if value is None:
            continue
        keyword = table[name]
        if name == "device":
            # Also a torch.device.
            numbered = re.fullmatch(r"cuda:(\d{1,4})", str(value))
            value, encoded["card"] = ("cuda", int(numbered[1])) if numbered else (str(value), 0)
        is_image = keyword.takes_image and isinstance(value, Image)
        encoded[keyword.flag] = value if is_image else keyword.texts(value)
    return encoded


def documented(table: Table) -> Callable[[Function], Function]:
    """Lists the table's keywords at the end of a docstring."""

    def add(function: Function) -> Function:
        lines = ["", "Keywords:"]
        for keyword in table.values():
            lines += [f"    {keyword.name}: {keyword.syntax()}", f"        {in_keywords(keyword.help)}"]
        first, _, rest = (function.__doc__ or "").partition("\n")
        function.__doc__ = "\n".join([first, textwrap.dedent(rest).rstrip(), *lines])
        return function

    return add
