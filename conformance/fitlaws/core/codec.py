"""Turns plain data into typed values and back, by cattrs. An error names its place and its cause.

In what people write, an unknown field is an error, and a list or map that is missing or null is empty.
"""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from types import UnionType
from typing import Any, ClassVar, Literal, TypeVar, Union, get_args, get_origin

import attrs
from cattrs import BaseValidationError, Converter, cols, gen

from fitlaws.core import shape
from fitlaws.core.wire import Data
from fitlaws.errors import Invalid
from fitlaws_models.cluster import Positive
from fitlaws_models.resources import Amount, Count, Ids, Reservation, Resources

T = TypeVar("T")
Reader = Callable[[object, str], object]
Hook = Callable[[Any, Any], object]

SCHEMAS: dict[object, Data] = {}
"""The JSON Schema of each type that has a reader of its own."""
FIELDS: dict[type, tuple[str, ...]] = {}
"""The classes that have only some of their fields on the wire."""
ANSWERS: set[type] = set()
"""Classes that an adapter writes. They may have further fields, which are ignored."""
TAGGED: dict[type, tuple[str, Mapping[str, type]]] = {}
"""For a base class, the field that tells its subclasses apart, and the subclass for each value."""

_converter = Converter()
_converter.register_unstructure_hook(Fraction, lambda number: number)


class Whole:
    """The base of a class that is written with every field that is not None, defaults too."""

    op: ClassVar[str]


def read(value: object, kind: type[T], place: str = "") -> T:
    try:
        return _converter.structure(value, kind)
    except (BaseValidationError, Invalid) as error:
        raise _first_mistake(error, place) from None


write: Callable[[object], Any] = _converter.unstructure
"""The result shares its maps of resources with the value."""


def _first_mistake(error: BaseException, place: str) -> BaseException:
    if isinstance(error, Invalid):
        return error.inside(place)
    if not isinstance(error, BaseValidationError):
        return error
    inner = error.exceptions[0]
    note: Any = getattr(inner, "__notes__", [None])[-1]
    key = getattr(note, "name", None) or note.index
    if isinstance(inner, KeyError):
        return Invalid(place, f"the field {key!r} is missing")
    return _first_mistake(inner, f"{place}[{key}]" if type(key) is int else shape.inside(place, key))


def add_type(kind: object, reader: Reader, **schema: object) -> None:
    """A type whose values are their own plain data, once `reader` has checked them."""
    SCHEMAS[kind] = schema
    if get_origin(kind) in (Union, UnionType) or kind in (str, int, bool):  # cattrs looks these up first.
        _converter.register_structure_hook(kind, lambda value, _: reader(value, ""))
    else:
        _converter.register_structure_hook_func(lambda it: it == kind, lambda value, _: reader(value, ""))
    _converter.register_unstructure_hook_func(lambda it: it == kind, _same)


def add_writer(kind: type[T], writer: Callable[[T], object]) -> None:
    _converter.register_unstructure_hook_func(lambda it: it is kind, writer)


def add_tagged(base: type, key: str, subclasses: Mapping[str, type]) -> None:
    def read_tagged(value: object, _: type) -> object:
        fields = dict(shape.mapping(value, ""))
        if key not in fields:
            raise Invalid("", f"the field {key!r} is missing")
        return _converter.structure(fields, subclasses[shape.one_of(fields.pop(key), key, subclasses)])

    TAGGED[base] = key, subclasses
    _converter.register_structure_hook_func(lambda it: it is base, read_tagged)
    writer_of: Callable[[type], Callable[[object], Data]] = cache(_converter.get_unstructure_hook)
    add_writer(base, lambda value: {key: value.tag, **writer_of(type(value))(value)})


def wire_fields(kind: type) -> "list[attrs.Attribute[object]]":
    every = attrs.fields(attrs.resolve_types(kind))
    return [it for it in every if kind not in FIELDS or it.name in FIELDS[kind]]


def is_required(kind: type, field: "attrs.Attribute[object]") -> bool:
    may_be_empty = kind not in ANSWERS and get_origin(field.type) in (list, tuple, Mapping)
    return field.default is attrs.NOTHING and not may_be_empty


def _class_reader(kind: type) -> Hook:
    build: Hook = gen.make_dict_structure_fn(kind, _converter)
    if kind in ANSWERS:
        return lambda value, _: build(value if type(value) is dict else shape.mapping(value, ""), kind)
    fields = wire_fields(kind)
    names, required = {it.name for it in fields}, {it.name for it in fields if is_required(kind, it)}
    empty = dict.fromkeys(it.name for it in fields if it.default is attrs.NOTHING)

    def read_fields(value: Data, _: type) -> object:
        if type(value) is not dict or not required <= value.keys() <= names:
            shape.record(value, "", sorted(required), names - required)
        return build(empty | {key: it for key, it in value.items() if it is not None}, kind)

    return read_fields


def _class_writer(kind: type) -> Callable[[object], Data]:
    whole = issubclass(kind, Whole)
    kept: Data = {
        it.name: gen.override(omit_if_default=not whole or it.default is None) for it in wire_fields(kind)
    }
    return gen.make_dict_unstructure_fn(kind, _converter, **kept)


def _tuple_writer(kind: object) -> Callable[[tuple[object, ...]], list[object]]:
    write_item = _converter.get_unstructure_hook(get_args(kind)[0])
    return lambda items: [*map(write_item, items)]


def _made_from(origin: object) -> Callable[[object], bool]:
    return lambda kind: get_origin(kind) is origin


def _add_collection(origin: object, check: Reader, empty: type, factory: Callable[..., Hook]) -> None:
    def reader(kind: object) -> Hook:
        build = factory(kind, _converter)
        return lambda value, _: build(empty() if value is None else check(value, ""), kind)

    _converter.register_structure_hook_factory(_made_from(origin), reader)


def _same(value: T) -> T:
    return value


def _ids(value: object, place: str) -> list[str]:
    shape.distinct(ids := shape.texts(value, place), place)
    return ids


def _amount(value: object, place: str) -> Amount:
    return _ids(value, place) if isinstance(value, list) else shape.number(value, place)


_converter.register_structure_hook_factory(attrs.has, _class_reader)
_converter.register_unstructure_hook_factory(attrs.has, _class_writer)
_add_collection(list, shape.array, list, cols.list_structure_factory)
_add_collection(tuple, shape.array, list, cols.homogenous_tuple_structure_factory)
_add_collection(Mapping, shape.mapping, dict, cols.mapping_structure_factory)
_add_collection(dict, shape.mapping, dict, cols.mapping_structure_factory)
_converter.register_unstructure_hook_factory(_made_from(tuple), _tuple_writer)
_converter.register_unstructure_hook_func(lambda it: it in (Resources, Reservation), _same)
_converter.register_structure_hook_func(
    _made_from(Literal), lambda it, kind: shape.one_of(it, "", get_args(kind))
)

add_type(str, shape.text, type="string")
add_type(bool, shape.flag, type="boolean")
add_type(int, shape.whole, type="integer", minimum=0)
add_type(Positive, lambda value, place: shape.whole(value, place, least=1), type="integer", minimum=1)
add_type(Count, shape.number, type="number", minimum=0)
add_type(Count | None, shape.number, type=["number", "null"], minimum=0)
add_type(Ids, _ids, type="array", items={"type": "string"}, uniqueItems=True)
add_type(Amount, _amount, anyOf=[SCHEMAS[Count], SCHEMAS[Ids]])
add_type(Data, shape.mapping, type="object")
