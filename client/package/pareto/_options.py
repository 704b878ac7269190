"""Keyword arguments as the texts that the command line would hold. The C code judges them."""

import json
import os
from collections.abc import Iterable, Mapping
from datetime import date

import numpy as np
import pandas as pd
from pareto_client import Invalid

Option = object


def text_of(keyword: str, value: Option) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, date | np.datetime64) and not pd.isna(value):
        # A zone other than UTC stays, and is refused: the bars' clock has none.
        return str(pd.Timestamp(value).isoformat(timespec="seconds")).removesuffix("+00:00")
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping) and keyword == "per_market":
        markets = {str(name): _market(name, own) for name, own in value.items()}
        return json.dumps(markets, ensure_ascii=False, indent=0)
    if isinstance(value, Mapping):
        return ",".join(f"{key}={text_of(keyword, each)}" for key, each in value.items())
    if isinstance(value, Iterable):
        return ",".join(text_of(keyword, each) for each in value)
    return str(value)


def _market(name: object, options: object) -> dict[str, str]:
    if not isinstance(options, Mapping):
        raise Invalid(f"per_market: {name} needs a dict, such as {{'spread': 8}}")
    return {key.replace("_", "-"): text_of(key, value) for key, value in options.items()}


def texts_of(options: Mapping[str, Option]) -> dict[str, str]:
    """None stands for an option that is not given."""
    return {key: text_of(key, value) for key, value in options.items() if value is not None}
