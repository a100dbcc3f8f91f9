"""A model's inputs. Each kind of field turns one value into one number.

Fields are stored in the manifest, so a value means later what it meant in training.
"""

from typing import Annotated

from pydantic import Discriminator

from staffcast.schema.fields.base import BLANK, Context
from staffcast.schema.fields.category import Category
from staffcast.schema.fields.flag import Flag
from staffcast.schema.fields.number import LARGEST, Number
from staffcast.schema.fields.phrase import Phrase
from staffcast.schema.fields.rating import Rating
from staffcast.schema.fields.tenure import LONGEST_TENURE, Tenure

__all__ = [
    "BLANK",
    "LARGEST",
    "LONGEST_TENURE",
    "Category",
    "Context",
    "Field",
    "Flag",
    "Number",
    "Phrase",
    "Rating",
    "Tenure",
    "keys_of",
]

Field = Annotated[Rating | Number | Flag | Category | Tenure, Discriminator("kind")]


def keys_of(field: Field) -> tuple[str, ...]:
    """The keys or headers under which a field's value may come."""
    others = ("hire_date", "tenure_years") if isinstance(field, Tenure) else ()
    return tuple(dict.fromkeys((field.name, field.header, *others)))
