"""YouTube, against a server that is built from the API's reference and recorded answers."""

import json
from pathlib import Path

import pytest
from loopback import Reply, fetch_again, redirect, stored, summary, write_recipe

from icefire.records import Post

KEY = "made-up-key"
CHANNEL = "UC" + "x" * 22
BUSY, QUIET, CLOSED = "busy_______", "quiet______", "closed_____"


def error(status, reason, message=f"Consumer 'api_key:{KEY}'"):
    return Reply(
        {"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}, status
    )


def comment(name):
    about = {
        "textOriginal": f"<3 {name}",
        "authorDisplayName": "@x",
        "publishedAt": "2019-06-23T08:24:24Z",
    }
    return {
        "id": name,
        "snippet": about | ({"parentId": name.split(".")[0]} if "." in name else {}),
    }


def paged(hit, items):
    start = int(hit.query.get("pageToken", 0))
    end = start + int(hit.query["maxResults"])
    return {"items": items[start:end]} | ({"nextPageToken": str(end)} if end < len(items) else {})


class YouTube:
    """One video has 120 threads, the first with 130 replies and the second with 3."""

    def __init__(self):
        self.replies = {f"t{n}": {0: 130, 1: 3}.get(n, 0) for n in range(120)}

    def channels(self, hit):
        return {"items": [{"contentDetails": {"relatedPlaylists": {"uploads": "UUx"}}}]}

    def playlistItems(self, hit):
        return paged(hit, [{"contentDetails": {"videoId": v}} for v in (BUSY, QUIET, CLOSED)])

    def videos(self, hit):
        total = len(self.replies) + sum(self.replies.values())
        counts = {BUSY: {"commentCount": str(total)}, QUIET: {"commentCount": "0"}, CLOSED: {}}
        ids = hit.query["id"].split(",")
        return {"items": [{"id": v, "snippet": {"title": v}, "statistics": counts[v]} for v in ids]}

    def commentThreads(self, hit):
        if hit.query["videoId"] == CLOSED:
            return error(403, "commentsDisabled")
        threads = [
            {
                "snippet": {"topLevelComment": comment(top), "totalReplyCount": count},
                "replies": {"comments": self._replies(top)[:5]},
            }
            for top, count in self.replies.items()
        ]
        return paged(hit, threads)

    def comments(self, hit):
        return paged(hit, self._replies(hit.query["parentId"]))

    def _replies(self, top):
        return [comment(f"{top}.{n}") for n in range(self.replies[top])]


@pytest.fixture
def server(icefire, serve, monkeypatch):
    api = YouTube()
    server = serve({f"/v3/{name}": getattr(api, name) for name in vars(YouTube) if name[0] != "_"})
    server.api = api
    monkeypatch.setenv("YOUTUBE_API_URL", f"{server.url}/v3")
    monkeypatch.setenv("YOUTUBE_API_KEY", KEY)
    write_recipe({"profile": "youtube", "start": "https://www.youtube.com/@someone/videos"})
    return server


def fail_second_page(server, reply, times=1):
    failures = [reply] * times
    server.routes["/v3/commentThreads"] = lambda hit: (
        failures.pop() if failures and "pageToken" in hit.query else server.api.commentThreads(hit)
    )


def test_a_channel_with_all_its_replies(icefire, server):
    outcome = icefire("scrape", "c")
    comments = {comment.id: comment for comment in stored()}
    assert summary(outcome)["collected"] == summary(outcome)["expected"] == "253"
    assert comments["t0.129"][1:6] == ("<3 t0.129", BUSY, "t0", "@x", "2019-06-23T08:24:24+00:00")
    assert stored(Post)[0].title == BUSY
    assert "1 refused: commentsDisabled" in outcome.out
    assert "30 days" in outcome.err
    assert len(server.asked) == 8
    assert len(fetch_again(comments["t0.129"].url)) == 253


def test_a_second_run_spends_quota_only_on_what_changed(icefire, server):
    write_recipe({"profile": "youtube", "start": f"https://youtu.be/{BUSY}"})
    icefire("scrape", "c")
    server.log.clear()
    icefire("scrape", "c")
    assert len(server.asked) == 1
    server.api.replies["t119"] = 1
    assert summary(icefire("scrape", "c"))["new"] == "1"
    assert not any("parentId" in target for target in server.asked)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(403, "quotaExceeded"), "midnight Pacific"),
        (error(403, "accessNotConfigured"), "enable the YouTube Data API"),
        (error(400, "keyInvalid"), "YOUTUBE_API_KEY"),
        (
            error(400, "badRequest", "API key not valid. Please pass a valid API key."),
            "YOUTUBE_API_KEY",
        ),
    ],
)
def test_a_stop_resumes_at_the_same_page(icefire, server, reply, advice):
    fail_second_page(server, reply)
    assert advice in icefire("scrape", "c", fails=True).err
    asked = server.asked
    icefire("scrape", "c")
    assert server.asked[len(asked) :] == asked[-1:] + server.asked[len(asked) + 1 :]
    assert (len(server.asked), len(stored())) == (9, 253)


@pytest.mark.parametrize(("reason", "times"), [("processingFailure", 2), ("invalidPageToken", 1)])
def test_errors_that_pass(icefire, server, reason, times):
    fail_second_page(server, error(400, reason), times)
    icefire("scrape", "c")
    assert len(stored()) == 253


def test_a_lasting_processing_failure_is_reported_and_tried_in_the_next_run(icefire, server):
    fail_second_page(server, error(400, "processingFailure"), 4)
    assert f"found 233 of 253 in {BUSY}" in icefire("scrape", "c").out
    icefire("scrape", "c")
    assert len(stored()) == 253


@pytest.mark.parametrize(("status", "reason"), [(403, "forbidden"), (404, "videoNotFound")])
def test_errors_that_skip_a_video(icefire, server, status, reason):
    server.routes["/v3/commentThreads"] = lambda hit: (
        error(status, reason) if hit.query["videoId"] == CLOSED else server.api.commentThreads(hit)
    )
    assert f"1 refused: {reason}" in icefire("scrape", "c").out
    assert len(stored()) == 253


@pytest.mark.parametrize(
    "answer", [[], {"items": [1]}, {"items": [comment("x") | {"id": []}]}, "{"]
)
def test_an_answer_of_another_shape_costs_only_its_page(icefire, server, answer):
    server.routes["/v3/comments"] = answer
    assert "1 refused: not " in icefire("scrape", "c").out
    assert len(stored()) == 128


def test_the_key_goes_only_to_the_api(icefire, server, serve, monkeypatch):
    other = serve({})
    server.routes["/v3/comments"] = redirect(other.url)
    shown = [icefire("scrape", "c", "--dry-run"), icefire("scrape", "c")]
    assert {hit.headers["X-Goog-Api-Key"] for hit in server.log if "/v3" in hit.path} == {KEY}
    assert KEY not in f"{shown} {server.asked}"
    assert not any(KEY.encode() in p.read_bytes() for p in Path().rglob("*") if p.is_file())
    assert other.log == []
    monkeypatch.delenv("YOUTUBE_API_KEY")
    assert "Set YOUTUBE_API_KEY" in icefire("scrape", "c", fails=True).err


def test_requests_agree_with_the_discovery_document(icefire, server, shared):
    document = json.loads((shared / "sources/youtube/youtube.v3.discovery.json").read_bytes())
    starts = [
        CHANNEL,
        "@someone",
        "youtube.com/user/someone",
        "youtube.com/playlist?list=PL1",
        BUSY,
    ]
    write_recipe({"profile": "youtube", "start": starts})
    icefire("scrape", "c")
    hits = [hit for hit in server.log if "/v3" in hit.path]
    assert len({hit.path for hit in hits}) == 5
    for hit in hits:
        method = document["resources"][hit.path.removeprefix("/v3/")]["methods"]["list"]
        answer = document["schemas"][method["response"]["$ref"]]
        item = document["schemas"][answer["properties"]["items"]["items"]["$ref"]]
        assert set(hit.query["part"].split(",")) <= item["properties"].keys()
        for name, value in hit.query.items():
            rule = method["parameters"][name]
            assert value in rule.get("enum", [value])
            assert "maximum" not in rule or int(value) <= int(rule["maximum"])


def test_recorded_answers(icefire, server, shared):
    def recorded(hit):
        number = 2 if "pageToken" in hit.query else 1
        return (
            shared / f"sources/youtube/comment_threads_by_video_paged_{number}.json"
        ).read_bytes()

    server.routes |= {"/v3/commentThreads": recorded, "/v3/comments": {}}
    write_recipe({"profile": "youtube", "start": BUSY})
    icefire("scrape", "c")
    assert sum("commentThreads" in target for target in server.asked) == 2
    assert len(stored()) == 5  # Both pages hold the same five.
    assert all(comment.author and comment.created for comment in stored())
