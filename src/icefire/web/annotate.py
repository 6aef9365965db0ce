"""The annotators' pages. This application holds no raw text."""

from collections.abc import Callable, Collection, Mapping

from flask import Flask, abort, g, render_template, request

from icefire.web import links
from icefire.web.desk import Desk
from icefire.web.forms import Form, read_seconds
from icefire.web.items import Item, Reply
from icefire.web.journal import Visit
from icefire.web.server import BAD_LINK, new_app, stop_after_erasure
from icefire.web.wording import translate

CONTEXT = ("post", "preceding")
LONGEST_NOTE = 1000


def annotate_app(desk: Desk, public: str | None = None) -> Flask:
    app = new_app(desk.job, public)
    stop_after_erasure(app, desk.journal.store)
    translate(app, desk.job.recipe)
    rendered: dict[tuple[object, ...], str] = {}

    def once(*key: object, unless: object, caller: Callable[[], str]) -> str:
        """Blank questions are the same for every item, and most of the work of rendering one."""
        if not unless and key not in rendered:
            rendered[key] = caller()
        return caller() if unless else rendered[key]

    app.jinja_env.globals.update(desk=desk, longest_note=LONGEST_NOTE, once=once)

    def admit(token: str) -> str:
        g.annotator = links.owner(desk.journal.store, token) or abort(403, BAD_LINK)
        g.home = f"/{token}/"
        return str(g.annotator)

    @app.get("/")
    def without_link() -> str:
        abort(403, BAD_LINK)

    @app.get("/<token>/", strict_slashes=False)  # a redirect would leave HTTPS
    def tasks(token: str) -> str:
        return render_template("tasks.html", annotator=admit(token))

    @app.route("/<token>/<task>", methods=["GET", "POST"])
    def work(token: str, task: str) -> str:
        annotator = admit(token)
        form = desk.forms.get(task) or abort(404)
        if request.method == "POST":
            if "undo" in request.form:
                return _undo(desk, Visit(annotator, form, desk.items.find(request.form["undo"])))
            _save(desk, Visit(annotator, form, desk.items.find(request.form["item"])))
        return _page(desk, annotator, form, desk.next(annotator, form))

    return app


def _is_stepwise(desk: Desk, form: Form) -> bool:
    return form.has("multi") and (desk.settings.one_at_a_time or "one-at-a-time" in request.args)


def _save(desk: Desk, visit: Visit) -> None:
    fields = request.form
    context = [part for part in CONTEXT if part in fields.getlist("opened")]
    context += ["one_at_a_time"] * _is_stepwise(desk, visit.form)
    if "skip" in fields:
        [blank] = visit.answers({visit.form.name: Reply()}, context)
        answers = [blank._replace(skipped=True)]
    else:
        answers = visit.answers(visit.form.read(fields, visit.item), context)
    note = fields.get("note", "")[:LONGEST_NOTE] if "flag" in fields else None
    desk.save(visit, answers, read_seconds(fields), note)


def _undo(desk: Desk, visit: Visit) -> str:
    """The answer is filled in again, and the context that was read for it stays open."""
    if not desk.journal.has(visit):  # the request came twice
        return _page(desk, visit.annotator, visit.form, desk.next(visit.annotator, visit.form))
    journal = desk.journal
    replies, note, opened = journal.replies(visit), journal.note(visit), journal.context(visit)
    desk.undo(visit)
    return _page(desk, *visit, undone=replies, note=note, opened=opened)


def _page(
    desk: Desk,
    annotator: str,
    form: Form,
    item: Item | None,
    undone: Mapping[str, Reply] | None = None,
    note: str | None = None,
    opened: Collection[str] = (),
) -> str:
    suggested = desk.suggestions(form, item) if item else {}
    return render_template(
        "annotate.html",
        annotator=annotator,
        form=form,
        item=item,
        suggested=suggested,
        filled=undone or suggested,
        is_undone=undone is not None,
        note=note,
        opened=opened,
        stepwise=_is_stepwise(desk, form),
    )
