"""Every route under /api."""

from litestar import Router
from litestar.datastructures import CacheControlHeader

from citewell.api.ai import AiController
from citewell.api.auditing import auditing
from citewell.api.auth import AuthController
from citewell.api.chat import ChatController
from citewell.api.collections import CollectionController
from citewell.api.conversations import ConversationController
from citewell.api.dashboard import DashboardController
from citewell.api.data_sources import DataSourceController
from citewell.api.dependencies import dependencies
from citewell.api.documents import DocumentController
from citewell.api.feedback import GapController, RatingController, WrittenAnswerController, rate_answer
from citewell.api.groups import GroupController
from citewell.api.health import PROBES
from citewell.api.inputs import InputsController
from citewell.api.keys import KeyController
from citewell.api.logo import LogoController
from citewell.api.logs import AuditLogController, SystemLogController
from citewell.api.oidc import SignOnController, SsoSettingsController
from citewell.api.plan_runs import PlanRunController
from citewell.api.plan_uploads import upload_plan_files
from citewell.api.plans import PlanController, RunnablePlanController
from citewell.api.portal import portal
from citewell.api.profile import ProfileController
from citewell.api.question_sets import QuestionSetController, SetRunController
from citewell.api.search import SearchController
from citewell.api.settings import SettingsController
from citewell.api.sync import SyncController
from citewell.api.tool_services import ToolServiceController
from citewell.api.tools import ToolController
from citewell.api.transfer import TransferController
from citewell.api.users import UserController
from citewell.api.viewer import ViewerController
from citewell.api.widgets import WidgetController, open_widget


def api_router() -> Router:
    return Router(
        "/api",
        route_handlers=[
            *PROBES,
            portal,
            AuthController,
            SignOnController,
            SsoSettingsController,
            ProfileController,
            KeyController,
            ChatController,
            ConversationController,
            InputsController,
            PlanRunController,
            SearchController,
            ViewerController,
            CollectionController,
            TransferController,
            DocumentController,
            SyncController,
            DataSourceController,
            ToolController,
            ToolServiceController,
            PlanController,
            RunnablePlanController,
            UserController,
            GroupController,
            SettingsController,
            LogoController,
            DashboardController,
            AuditLogController,
            SystemLogController,
            AiController,
            rate_answer,
            RatingController,
            GapController,
            WrittenAnswerController,
            QuestionSetController,
            SetRunController,
            WidgetController,
            open_widget,
            upload_plan_files,
        ],
        dependencies=dependencies(),
        middleware=[auditing],
        cache_control=CacheControlHeader(no_store=True),
    )
