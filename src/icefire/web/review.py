"""The curator's pages: an overview, adjudication and the privacy audit."""

from secrets import compare_digest

from flask import Flask, abort, g, render_template, request

from icefire.build.audits import describe_audit
from icefire.labels import report
from icefire.privacy.finds import KINDS
from icefire.recipe.rules import ADJUDICATOR
from icefire.records import content_id
from icefire.web.curator import Curator
from icefire.web.forms import CHANGED, Form, read_seconds, read_spans
from icefire.web.items import Item
from icefire.web.journal import Visit
from icefire.web.server import BAD_LINK, new_app, stop_after_erasure

MASKS_OFFERED = {
    "person": "Person",
    "address": "Address",
    "phone": "Phone",
    "email": "E-mail",
    "handle": "User name",
    "redacted": "Other",
}


def review_app(curator: Curator, token: str) -> Flask:
    app = new_app(curator.job)
    stop_after_erasure(app, curator.journal.store)
    home = f"/{token}/"
    app.jinja_env.globals.update(curator=curator, report=report)

    @app.before_request
    def admit() -> None:
        if request.endpoint != "static":
            if not compare_digest(request.path.split("/")[1].encode(), token.encode()):
                abort(403, BAD_LINK)
            g.home = home

    @app.get(home)
    def overview() -> str:
        curator.refresh()
        audit = describe_audit(curator.auditor.audits)
        return render_template("overview.html", findings=curator.findings, audit=audit)

    @app.get(f"{home}tasks/<task>")
    def about(task: str) -> str:
        if task not in curator.job.recipe.tasks:
            abort(404)
        return render_template("task.html", findings=curator.findings, name=task)

    @app.route(f"{home}adjudicate/<task>", methods=["GET", "POST"])
    def adjudicate(task: str) -> str:
        form = curator.forms.get(task) or abort(404)
        if request.method == "POST":
            _rule(curator, Visit(ADJUDICATOR, form, curator.items.find(request.form["item"])))
        return _dispute_page(curator, form)

    @app.route(f"{home}audit/<any(random, doubtful):order>", methods=["GET", "POST"])
    def audit(order: str) -> str:
        previous = curator.items.find(request.form["item"]) if request.method == "POST" else None
        if previous:
            _correct(curator, previous, order)
        return _audit_page(curator, order, previous)

    return app


def _rule(curator: Curator, visit: Visit) -> None:
    """Without a ruling, the item is settled as the task's rules have it."""
    replies = {} if "skip" in request.form else visit.form.read(request.form, visit.item)
    curator.journal.save(visit, visit.answers(replies), read_seconds(request.form))


def _dispute_page(curator: Curator, form: Form) -> str:
    left = curator.unsettled(form)
    item = curator.shown(request.args.get("item"), left[0] if left else None)
    votes = curator.findings.votes(item, form) if item else {}
    replies = {task: list(said.values()) for task, said in votes.items() if said}
    agreed = {task: said[0] for task, said in replies.items() if said.count(said[0]) == len(said)}
    ruling = curator.journal.replies(Visit(ADJUDICATOR, form, item)) if item else {}
    return render_template(
        "adjudicate.html",
        form=form,
        item=item,
        left=len(left),
        votes=votes,
        filled=ruling or agreed,
        previous=curator.items.with_raw_id(curator.journal.latest(ADJUDICATOR, form)),
    )


def _correct(curator: Curator, item: Item, order: str) -> None:
    auditor = curator.auditor
    text = auditor.read(item).text
    if request.form["version"] != content_id(text):
        abort(409, CHANGED)
    masks = read_spans(request.form["spans.masks"], text, KINDS)
    auditor.save(item, masks, order == "random" and item.raw_id == auditor.next_at_random())


def _audit_page(curator: Curator, order: str, previous: Item | None) -> str:
    auditor = curator.auditor
    following = auditor.next_at_random() if order == "random" else auditor.next_in_doubt()
    item = curator.shown(request.args.get("item"), following)
    reading = auditor.read(item) if item else None
    return render_template(
        "audit.html",
        order=order,
        item=item,
        reading=reading,
        version=reading and content_id(reading.text),
        kinds=MASKS_OFFERED,
        audit=describe_audit(auditor.audits),
        previous=previous,
    )
