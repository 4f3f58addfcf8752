"""A JSON column that holds a typed value."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter
from sqlalchemy import JSON, Dialect, TypeDecorator

T = TypeVar("T")

# Each is built when first used, so that a short command does not pay for those that it never reads.
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_stored(value: object, annotation: Any = None) -> object:
    """`value` as plain JSON data. `annotation` is its type, where its class alone does not say enough."""
    return _adapter(annotation or type(value)).dump_python(value, mode="json")


def from_stored(data: object, annotation: type[T]) -> T:
    """The value that `to_stored` made `data` from."""
    return cast(T, _adapter(annotation).validate_python(data))


class TypedJson(TypeDecorator[Any]):
    """Stores a value of `annotation` as JSON. A change is only noticed when a new value is assigned."""

    impl = JSON
    cache_ok = True

    def __init__(self, annotation: Any) -> None:
        super().__init__()
        self.annotation = annotation

    def process_bind_param(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else to_stored(value, self.annotation)

    def process_result_value(self, value: Any, dialect: Dialect) -> Any:
        return None if value is None else from_stored(value, self.annotation)
