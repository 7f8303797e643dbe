"""The endpoints of cohorts."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from mir_web.api.authentication import user_of
from mir_web.api.endpoints import Endpoint, valid
from mir_web.api.pagination import CursorPagination
from mir_web.cohorts import actions, browsing, sharing
from mir_web.cohorts import serializers as shapes
from mir_web.cohorts.access import open_cohort
from mir_web.cohorts.models import Cohort, Role


class CohortEndpoint(Endpoint):
    def summary(self, cohort: Cohort, code: int = status.HTTP_200_OK) -> Response:
        return Response(shapes.CohortSerializer(browsing.summarise(cohort, self.request.user)).data, code)


class Cohorts(CohortEndpoint):
    serializer_class = shapes.CohortSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="cohorts_list", responses=shapes.CohortSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The cohorts that you own or have been given, newest first."""
        cohorts = Cohort.objects.visible_to(request.user).for_listing()
        return self.listing([browsing.summarise(cohort, request.user) for cohort in self.page(cohorts)])

    @extend_schema(request=shapes.UploadSerializer, responses={201: shapes.CohortSerializer})
    def post(self, request: Request) -> Response:
        """Upload an extract. A worker reads it, and an analysis may be started at once."""
        upload = valid(shapes.UploadSerializer, request.data)
        return self.summary(actions.upload_cohort(**upload, owner=user_of(request)), status.HTTP_201_CREATED)


class OneCohort(CohortEndpoint):
    serializer_class = shapes.CohortSerializer

    def get(self, request: Request, pk: int) -> Response:
        """A cohort, and how far its reading has come."""
        return self.summary(open_cohort(request.user, pk)[0])

    @extend_schema(request=shapes.RenameSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a cohort."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        actions.rename_cohort(cohort=cohort, **valid(shapes.RenameSerializer, request.data))
        return self.summary(cohort)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete a cohort's rows and files, with its analyses and their reviews."""
        actions.delete_cohort(cohort=open_cohort(request.user, pk, Role.OWNER)[0], user=user_of(request))
        return Response(status=status.HTTP_204_NO_CONTENT)


class Reading(CohortEndpoint):
    serializer_class = shapes.ReadingSerializer

    def get(self, request: Request, pk: int) -> Response:
        """How the extract was read, and any question about it. For the owner."""
        return Response(self.get_serializer(open_cohort(request.user, pk, Role.OWNER)[0]).data)

    @extend_schema(request=shapes.CorrectionSerializer, responses={202: shapes.CohortSerializer})
    def put(self, request: Request, pk: int) -> Response:
        """Read an extract under preview again, with this mapping."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        actions.correct_reading(cohort=cohort, **valid(shapes.CorrectionSerializer, request.data))
        return self.summary(cohort, status.HTTP_202_ACCEPTED)


class Confirmation(CohortEndpoint):
    @extend_schema(request=None, responses=shapes.CohortSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Accept the reading of an extract under preview. Its files are then deleted."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        actions.confirm_reading(cohort=cohort)
        return self.summary(cohort)


class Items(CohortEndpoint):
    serializer_class = shapes.CohortItemSerializer

    @extend_schema(
        operation_id="cohorts_items_list",
        parameters=[shapes.ItemSearchSerializer],
        responses=shapes.CohortItemSerializer(many=True),
    )
    def get(self, request: Request, pk: int) -> Response:
        """The items with their concepts, commonest first."""
        cohort, role = open_cohort(request.user, pk)
        found = browsing.find_items(cohort, role, **valid(shapes.ItemSearchSerializer, request.query_params))
        return self.listing(browsing.show_items(cohort, role, self.page(found)))


class OneItem(CohortEndpoint):
    serializer_class = shapes.CohortItemSerializer

    @extend_schema(request=shapes.RelinkSerializer)
    def put(self, request: Request, pk: int, number: int) -> Response:
        """Correct an item's concepts. The rules that hold it are judged again."""
        cohort, role = open_cohort(request.user, pk, Role.RESEARCHER)
        item = get_object_or_404(browsing.find_items(cohort, role), number=number)
        actions.relink_item(item=item, user=user_of(request), **valid(shapes.RelinkSerializer, request.data))
        return Response(self.get_serializer(browsing.show_items(cohort, role, [item])[0]).data)


class VisitPagination(CursorPagination):
    key = "number"


class Visits(CohortEndpoint):
    serializer_class = shapes.VisitSerializer
    pagination_class = VisitPagination

    @extend_schema(responses=shapes.VisitSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Single visits. For the owner."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        return self.listing(browsing.show_visits(cohort, self.page(browsing.find_visits(cohort))))

    @extend_schema(
        operation_id="cohorts_visits_search",
        request=shapes.VisitSearchSerializer,
        responses={200: shapes.VisitSerializer(many=True)},
    )
    def post(self, request: Request, pk: int) -> Response:
        """The visits of one patient or visit id. For the owner, and by POST so that no URL holds the id."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        found = browsing.find_visits(cohort, **valid(shapes.VisitSearchSerializer, request.data))
        return self.listing(browsing.show_visits(cohort, self.page(found)))


class Members(CohortEndpoint):
    serializer_class = shapes.MemberSerializer

    @extend_schema(responses=shapes.MemberSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The accounts with which the cohort is shared. For the owner."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        return self.listing(self.page(cohort.memberships.select_related("user")))

    @extend_schema(responses={201: shapes.MemberSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Share the cohort with an account, or change its role."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        wanted = valid(shapes.MemberSerializer, request.data)
        membership = sharing.share_cohort(cohort=cohort, **wanted.pop("user"), **wanted)
        return Response(self.get_serializer(membership).data, status.HTTP_201_CREATED)


class OneMember(CohortEndpoint):
    serializer_class = shapes.MemberSerializer

    def delete(self, request: Request, pk: int, member: int) -> Response:
        """Stop sharing the cohort with an account."""
        cohort, _ = open_cohort(request.user, pk, Role.OWNER)
        sharing.unshare_cohort(membership=get_object_or_404(cohort.memberships, pk=member))
        return Response(status=status.HTTP_204_NO_CONTENT)
