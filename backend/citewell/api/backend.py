"""Everything that a controller, a command or a worker can call on. The server wires it together."""

from dataclasses import dataclass

from redis.asyncio import Redis

from citewell.accounts.audit import Audit
from citewell.accounts.directory import Directory
from citewell.accounts.groups import Groups
from citewell.accounts.keys import Keys
from citewell.accounts.oidc.flow import SingleSignOn
from citewell.accounts.profiles import Profiles
from citewell.accounts.rate_limits import RateLimits
from citewell.accounts.sessions import Sessions
from citewell.accounts.sign_in_limits import SignInLimits
from citewell.accounts.users import Users
from citewell.assistant.assistant import Assistant
from citewell.assistant.executors import Executors
from citewell.assistant.memory.memory import Memory
from citewell.assistant.rehearser import Rehearser
from citewell.assistant.tool_trials import KnowledgeTrials
from citewell.business_data.connections import Connections
from citewell.business_data.datasets import Datasets
from citewell.business_data.spreadsheets import Spreadsheets
from citewell.core.config import Config
from citewell.core.secrets import SecretBox
from citewell.db.connection import Database
from citewell.db.settings_store import SettingsStore
from citewell.embedded.ollama import Ollama
from citewell.evaluation.examiner import Examiner
from citewell.evaluation.feedback import Feedback
from citewell.evaluation.gaps.inbox import GapInbox
from citewell.evaluation.gaps.rechecks import Rechecks
from citewell.evaluation.gaps.written import WrittenAnswers
from citewell.evaluation.playground import Playground
from citewell.evaluation.set_runs import SetRuns
from citewell.evaluation.sets import QuestionSets
from citewell.files.store import FileStore
from citewell.ingestion.page_cache import PageCache
from citewell.ingestion.parsers import Parsers
from citewell.jobs.queue import JobQueue
from citewell.knowledge.catalog import Catalog
from citewell.knowledge.collections import Collections
from citewell.knowledge.documents import Documents
from citewell.knowledge.embedding import EmbeddingModel
from citewell.knowledge.originals import Originals
from citewell.models.registry import Models
from citewell.monitoring.monitor import Monitor
from citewell.plans.editing import PlanEditing
from citewell.plans.running.engine import Engine
from citewell.plans.running.records import PlanRecords
from citewell.plans.running.runs import PlanRuns
from citewell.plans.store import Plans
from citewell.plans.uploads import Uploads
from citewell.retrieval.retriever import Retriever
from citewell.runs.conversations import Conversations
from citewell.runs.inbox import Inbox
from citewell.runs.inputs import Inputs
from citewell.runs.intake import Intake
from citewell.runs.records import Records
from citewell.runs.runs import Runs
from citewell.sync.sources import Sources
from citewell.tools.catalog import ToolCatalog
from citewell.tools.services.imports import Imports
from citewell.tools.services.operations import Operations
from citewell.tools.services.store import Services
from citewell.tools.toolbox import Toolbox
from citewell.transfer.exporting import Exporter
from citewell.transfer.importing import Importer
from citewell.widgets.store import Widgets


@dataclass(frozen=True, kw_only=True)
class Backend:
    config: Config
    secrets: SecretBox
    monitor: Monitor
    database: Database
    redis: Redis
    files: FileStore
    queue: JobQueue
    parsers: Parsers
    models: Models
    ollama: Ollama
    embedding: EmbeddingModel
    settings: SettingsStore
    users: Users
    directory: Directory
    profiles: Profiles
    keys: Keys
    groups: Groups
    audit: Audit
    sessions: Sessions
    sso: SingleSignOn
    rate_limits: RateLimits
    sign_in_limits: SignInLimits
    collections: Collections
    documents: Documents
    exporter: Exporter
    importer: Importer
    sources: Sources
    catalog: Catalog
    originals: Originals
    pages: PageCache
    data_sources: Datasets
    connections: Connections
    spreadsheets: Spreadsheets
    toolbox: Toolbox
    tools: ToolCatalog
    knowledge_trials: KnowledgeTrials
    playground: Playground
    tool_services: Services
    tool_operations: Operations
    tool_imports: Imports
    conversations: Conversations
    records: Records
    memory: Memory
    runs: Runs
    intake: Intake
    inbox: Inbox
    inputs: Inputs
    executors: Executors
    assistant: Assistant
    rehearser: Rehearser
    feedback: Feedback
    gaps: GapInbox
    gap_rechecks: Rechecks
    written_answers: WrittenAnswers
    retriever: Retriever
    examiner: Examiner
    question_sets: QuestionSets
    set_runs: SetRuns
    widgets: Widgets
    plans: Plans
    plan_runs: PlanRuns
    plan_records: PlanRecords
    plan_engine: Engine
    plan_editing: PlanEditing
    plan_uploads: Uploads
