"""JSON with exact numbers. In memory a number is an `int` or, if it is not whole, a `Fraction`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from numbers import Integral
from typing import Any, Final, TypeAlias

import msgspec

Data: TypeAlias = dict[str, Any]
"""A JSON object, as it is on the wire or in a file."""
Number: TypeAlias = int | Fraction

MAX_EXPONENT = 400
"""Beyond any float. It keeps a number such as 1e999999999 from being written out in full."""
_TOO_DEEP: Final = 200
"""Compiled code has no limit on recursion, and would overflow the stack."""


def exact(number: Number) -> Number:
    """The number as an `int` if it is whole."""
    return number if type(number) is int or number.denominator != 1 else number.numerator


@lru_cache(maxsize=4096)
def read_number(text: str) -> Number:
    """The exact value of a decimal numeral."""
    try:
        decimal = Decimal(text)
    except ArithmeticError:
        raise ValueError(f"the number {text[:40]} is out of range") from None
    if not decimal.is_finite() or abs(decimal.adjusted()) > MAX_EXPONENT or len(text) > 2 * MAX_EXPONENT:
        raise ValueError(f"the number {text[:40]} is out of range")
    return exact(Fraction(decimal))


def decimal_places(number: Number) -> int:
    """How many digits follow the point. A fraction such as 1/3, which no JSON holds, is cut short."""
    places = 0
    while 10**places % number.denominator and places < 3 * MAX_EXPONENT:
        places += 1
    return places


def is_ordinary(amount: Number) -> bool:
    """Up to 64 TiB in bytes, or up to a million with three decimal places. Units are the adapter's affair."""
    if amount.denominator == 1:
        return 0 <= amount <= 2**46
    return 0 < amount <= 10**6 and not 1000 % amount.denominator


def show_number(number: Number) -> str:
    if type(number) is int:
        return str(number)
    places = decimal_places(number)
    if not places:
        return str(int(number))
    digits = str(abs(number.numerator) * 10**places // number.denominator).rjust(places + 1, "0")
    return f"{'-' if number.numerator < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def _encode_other(value: object) -> msgspec.Raw:
    if isinstance(value, Fraction):
        top, bottom = value.as_integer_ratio()
        return _numeral(top, bottom)
    raise TypeError(f"{type(value).__name__} is not JSON data")


@lru_cache(maxsize=4096)
def _numeral(numerator: int, denominator: int) -> msgspec.Raw:
    return msgspec.Raw(show_number(Fraction(numerator, denominator)).encode())


encode = msgspec.json.Encoder(enc_hook=_encode_other).encode
decode = msgspec.json.Decoder(float_hook=read_number).decode


def encode_any_text(value: object) -> bytes:
    """Half of a surrogate pair, as in the name of an undecodable file, is spelt out and breaks nothing."""
    try:
        return encode(value)
    except UnicodeEncodeError:
        return encode(_spelt_out(value))


def _spelt_out(value: object) -> Any:
    if isinstance(value, dict):
        return {_spelt_out(key): _spelt_out(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_spelt_out(item) for item in value]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def show(value: object, limit: int | None = None) -> str:
    """One line of JSON, cut to `limit` characters."""
    text = msgspec.json.format(encode_any_text(value), indent=0).decode()
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def pretty(value: object) -> str:
    """JSON as it is written to files."""
    return msgspec.json.format(encode_any_text(value), indent=1).decode() + "\n"


def digest(value: object) -> str:
    """A short name for a piece of data."""
    return hashlib.sha256(encode(value)).hexdigest()[:8]


def plain(value: Any, depth: int = 0) -> Any:
    """A copy of a Python value as it would be after a trip over the wire."""
    if depth > _TOO_DEEP:
        raise ValueError("it holds itself, or is nested too deeply")
    kind = type(value)
    if kind is dict:
        copy = {}
        for key, item in value.items():
            if type(item) is not int and not (type(item) is str and item.isascii()):
                item = plain(item, depth + 1)
            copy[key if type(key) is str and key.isascii() else _key(key)] = item
        return copy
    if kind is list:
        if not value:
            return []
        return [it if type(it) is str and it.isascii() else plain(it, depth + 1) for it in value]
    if kind is str:
        return value if value.isascii() else _spelt_out(value)
    if kind is int or kind is bool or value is None:
        return value
    if kind is Fraction:
        return exact(value)
    if isinstance(value, Mapping):
        return plain(dict(value.items()), depth)
    if isinstance(value, (float, Decimal)):
        return read_number(str(value))
    if isinstance(value, str):
        return plain(str.__str__(value))
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, (set, frozenset)):
        return sorted((plain(item, depth + 1) for item in value), key=str)
    if hasattr(value, "tolist"):  # NumPy's scalars and arrays
        return plain(value.tolist(), depth + 1)
    if isinstance(value, Iterable) and not isinstance(value, (bytes, bytearray)):
        return [plain(item, depth + 1) for item in value]
    raise ValueError(f"{kind.__name__} is not plain data")


def plain_amounts(amounts: Any) -> Data:
    """As `plain`, for amounts whose kinds and ids are known to be good text."""
    copy: Data = amounts.copy() if type(amounts) is dict else dict(amounts)
    for kind, amount in copy.items():
        if type(amount) is not int:
            copy[kind] = amount.copy() if type(amount) is list else plain(amount)
    return copy


def _key(key: object) -> Any:
    if not isinstance(key, str):
        raise ValueError(f"the key {key!r} is not text")
    return plain(key)
