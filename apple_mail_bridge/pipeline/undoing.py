"""Reversing a job, which is itself a job and goes through the same pipeline."""

from apple_mail_bridge import pipeline
from apple_mail_bridge.core.errors import MailError
from apple_mail_bridge.core.model import Reply
from apple_mail_bridge.service import Call


async def latest(call: Call) -> str | None:
    """The newest job that changed something and still stands. Undos themselves do not count."""
    jobs = call.journal.recent()
    undos = {job.undone_by for job in jobs}
    finished = {job.token for job in jobs if job.state == "finished"}
    standing = [
        job
        for job in jobs
        if job.state in ("started", "finished") and job.token not in undos
        if job.undone_by not in finished and pipeline.action_of(job.plan).reverse
    ]
    for job in await pipeline.permitted(call, standing):
        whole = call.journal.get(job.token)
        if whole and whole.plan.record.get("is_reversible"):
            return job.token
    return None


async def undo(call: Call, token: str) -> Reply:
    with call.journal.holding(token) as is_ours:
        job = await pipeline.permitted_job(call, token, any_group=True)
        if not is_ours:
            raise MailError(
                "mail_busy", "Another call is working on that batch: try again shortly."
            )
        reverse = pipeline.action_of(job.plan).reverse
        if reverse is None or job.state not in ("started", "finished"):
            raise MailError("invalid_token", "That action did not run, or cannot be undone.")
        earlier = call.journal.get(job.undone_by) if job.undone_by else None
        if earlier and (
            earlier.state == "started" or (earlier.result or {}).get("status") == "done"
        ):
            return {**await pipeline.commit(call, earlier.token), "undoes": token}
        # From here on the job stands still, even if it was only part-way through.
        undoing = call.journal.add(await reverse(call, job))
        job.undone_by = undoing.token
        job.save()
    return {**await pipeline.begin(call, undoing, {}), "undoes": token}
