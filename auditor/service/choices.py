"""A request's own --text-field, --id-field, --group-by and --keep-field."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Query
from pydantic import TypeAdapter, ValidationError

from auditor.documents import ReadOptions

MOST_KEPT_FIELDS = 32


@dataclass(frozen=True)
class Choices:
    """How one request's records are read. What it leaves out is as the server was started."""

    text_field: Annotated[str | None, Query(description="Where a record has its text: `data.text`.")] = None
    id_field: Annotated[str | None, Query(description="Where a record has its name.")] = None
    group_by: Annotated[
        str | None,
        Query(description="One finding for each value of this field, `submitter` or `sender`. Empty: none."),
    ] = None
    keep_field: Annotated[
        list[str] | None,
        Query(description="A field to copy into the finding's `fields`.", max_length=MOST_KEPT_FIELDS),
    ] = None

    def with_body(self, body: dict[str, Any]) -> "Choices":
        """A batch's body may hold the same choices, with `keep_fields` for the list."""
        names = {
            "text_field": "text_field",
            "id_field": "id_field",
            "group_by": "group_by",
            "keep_fields": "keep_field",
        }
        try:
            return _CHECKED.validate_python(
                vars(self) | {names[name]: body[name] for name in names if name in body}
            )
        except ValidationError:
            raise HTTPException(
                400,
                "`text_field`, `id_field` and `group_by` each take a name, "
                f"and `keep_fields` a list of up to {MOST_KEPT_FIELDS}.",
            ) from None

    def over(self, defaults: ReadOptions) -> ReadOptions:
        kept = defaults.keep_fields if self.keep_field is None else self.keep_field
        return replace(
            defaults,
            text_field=self.text_field or defaults.text_field,
            id_field=self.id_field or defaults.id_field,
            group_by=defaults.group_by if self.group_by is None else self.group_by or None,
            keep_fields=tuple(filter(None, kept)),
        )


_CHECKED = TypeAdapter(Choices)
Chosen = Annotated[Choices, Depends()]
