"""A plan's run as it is told to someone who does not see its page."""

from urllib.parse import quote

from citewell.assistant.data.replies import as_text
from citewell.core.languages import Language
from citewell.core.sayings import say, speaking
from citewell.core.sayings.keys import Saying
from citewell.plans.running.shapes import PlanRunRecord
from citewell.tools.errands import Report

_STANDINGS: dict[str, Saying] = {"completed": "plan_ran", "failed": "plan_failed", "cancelled": "plan_cancelled"}


def report_of(record: PlanRunRecord, site: str, language: Language) -> Report:
    url = f"{site}/plans/runs/{record.id}"
    saying = _STANDINGS.get(record.status) or _what_it_waits_for(record)
    waits_for = ", ".join(dict.fromkeys(as_text(each.name) for each in record.pending))
    with speaking(language):
        standing = say(saying, name=as_text(record.plan.name), what=waits_for, cause=as_text(record.error or ""))
        standing = f"{standing.strip()} {link(say('plan_open_run', id=record.id), url)}"
    result = record.result if record.status == "completed" else None
    return Report(
        run_id=record.id,
        status=record.status,
        url=url,
        standing=standing,
        text=result.text if result else "",
        value=result.value if result else None,
        citations=result.citations if result else [],
        table=result.table if result else None,
    )


def link(label: str, url: str) -> str:
    """Only the label, where it is not known at which address Citewell is reached."""
    return f"[{label}]({quote(url, safe=':/%[]')})" if url.startswith("http") else label


def _what_it_waits_for(record: PlanRunRecord) -> Saying:
    if not record.pending:
        return "plan_still_running"
    return "plan_waits_approver" if all(each.kind == "approval" for each in record.pending) else "plan_waits_answer"
