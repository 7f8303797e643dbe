"""What the cohort endpoints take and give."""

import json
from dataclasses import Field, fields
from typing import Any

from django.conf import settings
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from miner.extracts.errors import InvalidMappingError
from miner.extracts.mapping import Mapping, Shape
from mir_web.api.endpoints import Plain
from mir_web.api.parsers import is_storable
from mir_web.cohorts import browsing, sharing
from mir_web.cohorts.actions import MAX_CONCEPTS
from mir_web.cohorts.forms import MAX_SEARCH_LENGTH
from mir_web.cohorts.models import MAX_NAME_LENGTH, SHARED_ROLES, Membership, Role
from mir_web.jobs.models import Status


def _option_schema(option: Field[Any]) -> dict[str, Any]:
    shape, choices = option.metadata["shape"], option.metadata["choices"]
    schema: dict[str, Any] = {"type": "boolean" if shape is Shape.SWITCH else "string"}
    if shape in (Shape.COLUMNS, Shape.CHOICES):
        schema = {"type": "array", "items": schema}
    among = f" One of {', '.join(choices)}." if choices else ""
    return schema | {"description": option.metadata["help"] + among}


@extend_schema_field(
    {"type": "object", "properties": {option.name: _option_schema(option) for option in fields(Mapping)}},
    component_name="Mapping",
)
class MappingField(serializers.Field[Any, Any, Any, Any]):
    """A JSON object, which a multipart request sends as text or as a file."""

    def to_internal_value(self, data: Any) -> Mapping:
        try:
            if hasattr(data, "read"):
                data = data.read(settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
            values = json.loads(data) if isinstance(data, str | bytes) else data
            if not is_storable(values):
                raise InvalidMappingError("A mapping may not hold a null character or a lone surrogate.")
            return Mapping.from_dict(values)
        except InvalidMappingError as error:
            raise serializers.ValidationError(str(error)) from None
        except (ValueError, RecursionError):
            raise serializers.ValidationError("This is not valid JSON.") from None

    def to_representation(self, value: Any) -> Any:
        return value


def _count(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(read_only=True, allow_null=True, **options)


class CohortSerializer(Plain):
    """Counts are null until the extract is read, and where a reviewer may not see them."""

    id = serializers.IntegerField(source="cohort.pk", read_only=True)
    name = serializers.CharField(source="cohort.name", read_only=True)
    owner = serializers.CharField(source="cohort.owner.username", read_only=True)
    role = serializers.ChoiceField(Role.choices, read_only=True, help_text="Yours.")
    synthetic = serializers.BooleanField(source="cohort.synthetic", read_only=True)
    created = serializers.DateTimeField(source="cohort.created", read_only=True)
    status = serializers.ChoiceField(Status.choices, source="cohort.status", read_only=True)
    stage = serializers.CharField(source="cohort.stage", read_only=True)
    message = serializers.CharField(source="cohort.message", read_only=True, help_text="Why it failed.")
    patients = _count()
    visits = _count()
    items = _count()
    entries = _count(help_text="Distinct pairs of a visit and an item.")


class RenameSerializer(Plain):
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)


class UploadSerializer(Plain):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)
    name = serializers.CharField(max_length=MAX_NAME_LENGTH, required=False, allow_blank=True)
    mapping = MappingField(required=False)
    preview = serializers.BooleanField(
        default=False, help_text="Stop at the status `waiting` until the reading is confirmed."
    )


class QuestionSerializer(Plain):
    field = serializers.CharField(help_text="The field of the mapping that answers it.")
    text = serializers.CharField()
    choices = serializers.ListField(child=serializers.CharField())


class TableSerializer(Plain):
    name = serializers.CharField()
    columns = serializers.ListField(child=serializers.CharField())


class ReadingSerializer(Plain):
    mapping = MappingField(help_text="As MIR resolved it.")
    corrections = MappingField(help_text="The part of it that you gave.")
    report = serializers.DictField(help_text="Counts, and the rows skipped and why.")
    questions = QuestionSerializer(many=True)
    tables = TableSerializer(many=True, help_text="The tables and columns, while under preview.")


class CorrectionSerializer(Plain):
    mapping = MappingField()


class ConceptSerializer(Plain):
    id = serializers.CharField()
    name = serializers.CharField()


class ItemNameSerializer(Plain):
    number = serializers.IntegerField()
    key = serializers.CharField()

    def get_fields(self) -> dict[str, Any]:
        # Declared here, because `label` is taken as an attribute of serializers.
        return super().get_fields() | {"label": serializers.CharField()}


class CohortItemSerializer(ItemNameSerializer):
    system = serializers.CharField()
    code = serializers.CharField()
    kind = serializers.CharField()
    visits = serializers.IntegerField(allow_null=True)
    patients = serializers.IntegerField(allow_null=True)
    concepts = ConceptSerializer(many=True)
    linked_by = serializers.CharField(help_text="How the concepts were found.")
    confidence = serializers.FloatField()


class ItemSearchSerializer(Plain):
    search = serializers.CharField(max_length=MAX_SEARCH_LENGTH, required=False, allow_blank=True)
    show = serializers.ChoiceField(list(browsing.SHOWN), required=False)


class RelinkSerializer(Plain):
    concepts = serializers.ListField(
        child=serializers.CharField(), max_length=MAX_CONCEPTS, help_text="MeSH ids or names. May be empty."
    )


class VisitSerializer(Plain):
    number = serializers.IntegerField()
    patient = serializers.IntegerField(help_text="MIR's own number for the patient.")
    age = serializers.FloatField(allow_null=True)
    sex = serializers.CharField(allow_null=True)
    date = serializers.DateField(allow_null=True)
    day = serializers.IntegerField(allow_null=True, help_text="Where the extract counts days, with no dates.")
    items = ItemNameSerializer(many=True)


class VisitSearchSerializer(Plain):
    extract_id = serializers.CharField(help_text="A patient or visit id, as the extract has it.")


class MemberSerializer(Plain):
    id = serializers.IntegerField(read_only=True)
    username = serializers.CharField(source="user.username", max_length=150)
    role = serializers.ChoiceField(SHARED_ROLES)
    new_account = serializers.BooleanField(write_only=True, default=False, help_text="Make the account.")
    invitation = serializers.SerializerMethodField(help_text="Where a new account chooses its password.")

    def get_invitation(self, membership: Membership) -> str | None:
        return sharing.invitation_url(membership, self.context["request"])
