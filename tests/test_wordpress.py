"""Against a real WordPress, which `make wordpress` starts."""

import os
from datetime import datetime

import pytest
import requests
from loopback import fetch_again, stored, summary, write_recipe

from icefire.records import Post

SITE = os.environ.get("ICEFIRE_WORDPRESS")
pytestmark = pytest.mark.skipif(not SITE, reason="run `make wordpress`")


def number(comment_id):
    return comment_id and int(comment_id.rpartition("#comment-")[2])


@pytest.mark.parametrize("api", [True, False], ids=["REST", "HTML"])
def test_every_comment_arrives_with_its_parent_and_builds(icefire, tmp_path, api):
    from datasets import load_dataset

    truth = requests.get(f"{SITE}/truth.json", timeout=10).json()
    write_recipe({"start": SITE, "api": api})
    counts = summary(icefire("scrape", "c"))
    comments = stored()

    assert len(comments) == len(truth) == 1000
    assert (counts["collected"], counts["expected"]) == ("1,000", "1,000" if api else "-")
    for comment in comments:
        true = truth[str(number(comment.id))]
        assert (number(comment.parent) or 0) == true["comment_parent"]
        assert (comment.text, comment.author) == (true["comment_content"], true["comment_author"])
        assert datetime.fromisoformat(comment.created) == datetime.fromisoformat(
            f"{true['comment_date']}Z"
        )
    assert {post.id for post in stored(Post) if post.text} == {c.thread for c in comments}

    thread = {comment.id for comment in comments if comment.thread == comments[0].thread}
    assert {comment.id for comment in fetch_again(comments[0].url)} == thread

    write_recipe({"start": SITE, "api": not api})
    assert summary(icefire("scrape", "c"))["new"] == "0"
    assert stored() == comments

    icefire("build", "c")
    dataset = load_dataset(str(tmp_path / "c"), cache_dir=str(tmp_path / "cache"))
    assert sum(dataset.num_rows.values()) > 950  # Some short made-up texts are copies.
