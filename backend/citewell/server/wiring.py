"""The only place that joins the parts."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from redis.asyncio import BlockingConnectionPool, Redis

from citewell.accounts.audit import Audit
from citewell.accounts.directory import Directory
from citewell.accounts.groups import Groups
from citewell.accounts.keys import Keys
from citewell.accounts.oidc.flow import SingleSignOn
from citewell.accounts.oidc.identities import Identities
from citewell.accounts.oidc.settings import SsoSettingsStore
from citewell.accounts.profiles import Profiles
from citewell.accounts.rate_limits import RateLimits
from citewell.accounts.sessions import Sessions
from citewell.accounts.sign_in_limits import SignInLimits
from citewell.accounts.users import Users
from citewell.api.backend import Backend
from citewell.assistant.assistant import Assistant
from citewell.assistant.check.checker import Checker
from citewell.assistant.checkpoints import Checkpoints
from citewell.assistant.data.desk import DataDesk
from citewell.assistant.equipment import Equipment
from citewell.assistant.executors import Executors
from citewell.assistant.guardrails.chain import Guardrails
from citewell.assistant.memory.memory import Memory
from citewell.assistant.pipeline import Pipeline
from citewell.assistant.quoting import QuotingAnswerer
from citewell.assistant.rehearser import Rehearser
from citewell.assistant.tool_trials import KnowledgeTrials
from citewell.assistant.writing import WritingAnswerer
from citewell.backup.staging import finish_restore
from citewell.business_data.connections import Connections
from citewell.business_data.datasets import Datasets
from citewell.business_data.link import Link
from citewell.business_data.spreadsheets import Spreadsheets
from citewell.console.system_log import keeping_system_log
from citewell.core.config import Config
from citewell.core.errors import SetupError
from citewell.core.secrets import SecretBox
from citewell.db.connection import Database
from citewell.db.migrate import migrate
from citewell.db.settings_store import SettingsStore
from citewell.embedded.ollama import Ollama
from citewell.embedded.services import ServiceUrls
from citewell.evaluation.examiner import Examiner
from citewell.evaluation.feedback import Feedback
from citewell.evaluation.gaps.inbox import GapInbox
from citewell.evaluation.gaps.rechecks import Rechecks, recheck_soon
from citewell.evaluation.gaps.written import WrittenAnswers
from citewell.evaluation.playground import Playground
from citewell.evaluation.set_runs import SetRuns
from citewell.evaluation.sets import QuestionSets
from citewell.files.store import FileStore
from citewell.ingestion.page_cache import PageCache
from citewell.ingestion.parsers import Limits, Parsers
from citewell.ingestion.tabulating.tabulator import tabulate_stored
from citewell.jobs.queue import JobQueue
from citewell.knowledge.catalog import Catalog
from citewell.knowledge.collections import Collections
from citewell.knowledge.documents import Documents
from citewell.knowledge.embedding import EmbeddingModel
from citewell.knowledge.originals import Originals
from citewell.models.choices import ModelChoices
from citewell.models.local import LocalModels
from citewell.models.registry import Models
from citewell.models.score_cache import ScoreCache
from citewell.monitoring.logs import hide_in_logs
from citewell.monitoring.monitor import Monitor
from citewell.plans.editing import PlanEditing
from citewell.plans.publishing import PlanTools
from citewell.plans.running.asking import Asking
from citewell.plans.running.engine import Engine
from citewell.plans.running.forms import read_form
from citewell.plans.running.records import PlanRecords
from citewell.plans.running.results import Results
from citewell.plans.running.runs import PlanRuns
from citewell.plans.running.steps import Steps
from citewell.plans.running.tool_steps import ToolSteps
from citewell.plans.store import Plans
from citewell.plans.suggesting import Suggesting
from citewell.plans.uploads import Uploads
from citewell.retrieval.parts import Parts
from citewell.retrieval.retriever import Retriever
from citewell.runs.conversations import Conversations
from citewell.runs.inbox import Inbox
from citewell.runs.inputs import Inputs
from citewell.runs.intake import Intake
from citewell.runs.records import Records
from citewell.runs.relay import Relay
from citewell.runs.runs import Runs
from citewell.runs.saved_callers import SavedCallers
from citewell.sync.sources import Sources
from citewell.tools.catalog import ToolCatalog
from citewell.tools.operator_tools import OperatorTools
from citewell.tools.services.calling import Calling
from citewell.tools.services.imports import Imports
from citewell.tools.services.operations import Operations
from citewell.tools.services.store import Services
from citewell.tools.toolbox import Toolbox
from citewell.transfer.exporting import Exporter
from citewell.transfer.importing import Importer
from citewell.widgets.store import Widgets


@asynccontextmanager
async def open_backend(config: Config, urls: ServiceUrls, local: LocalModels) -> AsyncIterator[Backend]:
    """Migrates the database first."""
    async with AsyncExitStack() as stack:
        database = Database(urls.database_url)
        stack.push_async_callback(database.close)
        redis = await stack.enter_async_context(_redis(urls.redis_url))
        database.revision.expect(await migrate(database))
        await finish_restore(config, database)
        operator_tools = OperatorTools(config)
        backend = _wire(config, database, redis, local, operator_tools)
        hide_in_logs(backend.secrets.hide)
        stack.push_async_callback(backend.monitor.close)
        await stack.enter_async_context(keeping_system_log(database, backend.secrets))
        operator_tools.start()
        stack.push_async_callback(operator_tools.close)
        stack.push_async_callback(backend.ollama.close)
        stack.push_async_callback(backend.models.close)
        stack.push_async_callback(backend.parsers.close)
        stack.push_async_callback(backend.pages.close)
        stack.push_async_callback(backend.data_sources.close)
        stack.push_async_callback(backend.assistant.close)
        stack.push_async_callback(backend.runs.close)
        yield backend


def _redis(url: str) -> Redis:
    try:
        # The default pool refuses requests once it is full, where this one has them wait.
        pool = BlockingConnectionPool.from_url(
            url, max_connections=100, timeout=10, decode_responses=True, socket_connect_timeout=2, socket_timeout=5
        )
    except ValueError as error:
        raise SetupError("CITEWELL_REDIS_URL is not a usable address. Give one like redis://host:6379/0.") from error
    return Redis.from_pool(pool)


def _wire(config: Config, database: Database, redis: Redis, local: LocalModels, operator: OperatorTools) -> Backend:
    files = FileStore(config.files_url, config.home / "files")
    secrets = SecretBox(config)
    models = Models(local, ModelChoices(database, secrets))
    ollama = Ollama(config)
    models.own_ollama = ollama.openai_url
    monitor = Monitor()
    queue = JobQueue(database, monitor)
    settings = SettingsStore(database)
    users = Users(database)
    rate_limits = RateLimits(redis)
    documents = Documents(database, files, queue)
    parsers = Parsers(Limits())
    uploads = Uploads(database, parsers, models)
    audit = Audit(database, secrets)
    data_sources = Datasets(database, audit, lambda source: Link(source, secrets, files, config.databases_folder))
    sessions = Sessions(redis, users)
    plans = Plans(database)
    calling = Calling(secrets, settings, sessions)
    toolbox = Toolbox(database, calling, [operator.provide], PlanTools(plans, lambda: plan_runs).provide)
    tool_operations = Operations(database, toolbox)
    tool_services = Services(database, secrets, settings, calling, tool_operations)
    conversations = Conversations(database)
    retriever = Retriever(database, models)
    quoting = QuotingAnswerer(models)
    data = DataDesk(data_sources, database, models)
    records = Records(database, data.readable)
    memory = Memory(database, data.readable)
    runs = Runs(records, Relay(redis))
    guardrails = Guardrails(config)
    executors = Executors(settings, guardrails, audit)
    inbox = Inbox(database, settings, data.readable)
    inputs = Inputs(database, queue, audit, inbox, read_form)
    equipment = Equipment(toolbox, executors, inputs.track)
    callers = SavedCallers(database, users, settings)
    checkpoints = Checkpoints(secrets, callers, records, data)
    pipeline = Pipeline(
        settings=settings,
        models=models,
        memory=memory,
        guardrails=guardrails,
        equipment=equipment,
        checkpoints=checkpoints,
        retriever=retriever,
        scores=ScoreCache(redis),
        data=data,
        quoting=quoting,
        suggest=Suggesting(plans).answer,
        writing=WritingAnswerer(retriever, Parts(database), Checker(models)),
    )
    assistant = Assistant(conversations, runs, records, data, equipment, checkpoints, pipeline)
    rehearser = Rehearser(pipeline, data, settings)
    examiner = Examiner(database, models, rehearser)
    knowledge_trials = KnowledgeTrials(retriever, Parts(database), settings)
    steps = Steps(
        settings=settings,
        secrets=secrets,
        callers=callers,
        records=records,
        plans=plans,
        uploads=uploads,
        asking=Asking(assistant),
        tools=ToolSteps(toolbox, knowledge_trials, executors, inputs.track),
        results=Results(models, guardrails, settings),
    )
    plan_engine = Engine(database, runs, records, steps)
    plan_records = PlanRecords(database, settings, runs, data.readable)
    plan_runs: PlanRuns = PlanRuns(database, settings, secrets, plans, uploads, plan_records, plan_engine)
    return Backend(
        config=config,
        secrets=secrets,
        monitor=monitor,
        database=database,
        redis=redis,
        files=files,
        queue=queue,
        parsers=parsers,
        models=models,
        ollama=ollama,
        embedding=EmbeddingModel(database, queue, models),
        settings=settings,
        users=users,
        directory=Directory(database, users),
        profiles=Profiles(database),
        keys=Keys(database),
        groups=Groups(database),
        widgets=Widgets(database, secrets),
        plans=plans,
        plan_editing=PlanEditing(database, toolbox),
        audit=audit,
        sessions=sessions,
        sso=SingleSignOn(SsoSettingsStore(database, secrets, config.base_path), redis, Identities(database)),
        rate_limits=rate_limits,
        sign_in_limits=SignInLimits(redis, rate_limits),
        collections=Collections(database, documents),
        documents=documents,
        exporter=Exporter(database, files),
        importer=Importer(database, files, models, documents, recheck_soon),
        sources=Sources(database, secrets, config.sync_folders),
        catalog=Catalog(database),
        originals=Originals(database),
        pages=PageCache(files),
        data_sources=data_sources,
        connections=Connections(database, secrets, data_sources, config.databases_folder),
        spreadsheets=Spreadsheets(database, files, data_sources, partial(tabulate_stored, files, parsers)),
        toolbox=toolbox,
        tools=ToolCatalog(database, toolbox, tool_services),
        knowledge_trials=knowledge_trials,
        playground=Playground(retriever, quoting, models, settings),
        tool_services=tool_services,
        tool_operations=tool_operations,
        tool_imports=Imports(redis, settings, tool_operations),
        conversations=conversations,
        records=records,
        memory=memory,
        runs=runs,
        intake=Intake(config, local.are_behind),
        inbox=inbox,
        inputs=inputs,
        executors=executors,
        plan_uploads=uploads,
        plan_runs=plan_runs,
        plan_records=plan_records,
        plan_engine=plan_engine,
        assistant=assistant,
        rehearser=rehearser,
        feedback=Feedback(database),
        gaps=GapInbox(database),
        gap_rechecks=Rechecks(database, models, callers, rehearser),
        written_answers=WrittenAnswers(database, documents),
        retriever=retriever,
        examiner=examiner,
        question_sets=QuestionSets(database),
        set_runs=SetRuns(database, settings, models, examiner),
    )
