"""A stand-in for the Hugging Face Hub on loopback, for the real client libraries to talk to."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import unquote, urlsplit

import pytest

API = r"/api/datasets/([^/]+/[^/]+)"
FIRST = "0" * 40


class Missing(Exception):
    pass


@dataclass
class Repo:
    private: bool
    gated: object = False
    commits: dict = field(default_factory=lambda: {FIRST: {".gitattributes": b""}})
    refs: dict = field(default_factory=lambda: {"main": FIRST})

    def at(self, revision):
        commit = self.refs.get(revision or "main", revision)
        if commit not in self.commits:
            raise Missing("RevisionNotFound")
        return commit, self.commits[commit]


def oid(path, data):
    if path.endswith(".parquet"):
        return hashlib.sha256(data).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest()


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.large, self.log = {}, {}, []
        self.cut_from = (
            None  # That request is carried out, but it and all later ones get no answer.
        )

    def repo(self, name):
        if name not in self.repos:
            raise Missing("RepoNotFound")
        return self.repos[name]

    def create(self, body):
        asked = json.loads(body)
        name = f"{asked['organization']}/{asked['name']}"
        status = 409 if name in self.repos else 200
        self.repos.setdefault(name, Repo(asked.get("visibility") == "private"))
        return status, {"url": f"{self.url}/datasets/{name}"}

    def info(self, _, name, revision):
        repo = self.repo(name)
        commit, files = repo.at(revision)
        facts = {"id": name, "sha": commit, "private": repo.private, "gated": repo.gated}
        return 200, facts | {"siblings": [{"rfilename": path} for path in files]}

    def tree(self, _, name, revision, folder):
        files = self.repo(name).at(revision)[1]
        return 200, [
            {"type": "file", "path": path, "size": len(data), "oid": oid(path, data)}
            for path, data in files.items()
            if path.startswith(folder or "")
        ]

    def preupload(self, body, name):
        held = {path: oid(path, data) for path, data in self.repo(name).at("main")[1].items()}
        paths = [file["path"] for file in json.loads(body)["files"]]
        modes = {path: "lfs" if path.endswith(".parquet") else "regular" for path in paths}
        files = [
            {"path": path, "uploadMode": mode, "shouldIgnore": False, "oid": held.get(path)}
            for path, mode in modes.items()
        ]
        return 200, {"files": files}

    def batch(self, body):
        objects = [
            wanted | {"actions": {"upload": {"href": f"{self.url}/large/{wanted['oid']}"}}}
            for wanted in json.loads(body)["objects"]
        ]
        return 200, {"transfer": "basic", "objects": objects}

    def put_large(self, body, digest):
        self.large[digest] = body
        return 200, {}

    def commit(self, body, name):
        repo = self.repo(name)
        head, files = repo.at("main")
        files = dict(files)
        for line in map(json.loads, body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value["parentCommit"] != head:
                return 412, {"error": "A commit has happened since."}
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif key == "lfsFile":
                files[value["path"]] = self.large[value["oid"]]
            elif key == "deletedFile":
                del files[value["path"]]
        commit = repo.refs["main"] = hashlib.sha1(head.encode() + body).hexdigest()
        repo.commits[commit] = files
        return 200, {
            "commitOid": commit,
            "commitUrl": f"{self.url}/datasets/{name}/commit/{commit}",
        }

    def tag(self, body, name, commit):
        return (
            200
            if self.repo(name).refs.setdefault(json.loads(body)["tag"], commit) == commit
            else 409
        ), {}

    def refs(self, _, name):
        refs = self.repo(name).refs.items()
        main, *tags = [{"name": ref, "ref": ref, "targetCommit": commit} for ref, commit in refs]
        return 200, {"branches": [main], "tags": tags, "converts": []}

    def settings(self, body, name):
        repo, asked = self.repo(name), json.loads(body)
        repo.gated = asked.get("gated", repo.gated)
        repo.private = asked.get("visibility", "private" if repo.private else "public") == "private"
        return 200, {}

    def resolve(self, _, name, revision, path):
        commit, files = self.repo(name).at(revision)
        if path not in files:
            raise Missing("EntryNotFound")
        return 200, files[path], {"X-Repo-Commit": commit, "ETag": oid(path, files[path])}


ROUTES = {
    "/api/repos/create": Hub.create,
    "/api/validate-yaml": lambda *_: (200, {"errors": [], "warnings": []}),
    API + r"(?:/revision/(.+))?": Hub.info,
    API + r"/tree/([^/]+)(?:/(.*))?": Hub.tree,
    API + "/preupload/main": Hub.preupload,
    API + "/commit/main": Hub.commit,
    API + "/tag/(.+)": Hub.tag,
    API + "/refs": Hub.refs,
    API + "/settings": Hub.settings,
    r"/datasets/.+\.git/info/lfs/objects/batch": Hub.batch,
    "/large/(.+)": Hub.put_large,
    "/datasets/([^/]+/[^/]+)/resolve/([^/]+)/(.+)": Hub.resolve,
}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.log.append((self.command, path))
        past_cut = -1 if hub.cut_from is None else len(hub.log) - 1 - hub.cut_from
        if past_cut > 0:
            return
        try:
            found = ((act, re.fullmatch(route, path)) for route, act in ROUTES.items())
            act, match = next((pair for pair in found if pair[1]), (None, None))
            status, data, *headers = act(hub, body, *match.groups()) if act else (404, {})
        except Missing as missing:
            status, data, headers = 404, {}, [{"X-Error-Code": str(missing)}]
        if past_cut < 0:
            self.reply(
                status, data if isinstance(data, bytes) else json.dumps(data).encode(), *headers
            )

    def reply(self, status, data, headers=None):
        if part := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            status, data = 206, data[int(part[1]) : int(part[2]) + 1]
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(data)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_HEAD = do_POST = do_PUT = answer


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """Point both client libraries, which have already read their environment, at a stand-in."""
    with Hub() as server:
        Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        monkeypatch.setenv("HF_TOKEN", "hf_made_up")
        resolve = "/{repo_id}/resolve/{revision}/"
        for name, value in {
            "huggingface_hub.constants.ENDPOINT": server.url,
            "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE": server.url
            + resolve
            + "{filename}",
            "huggingface_hub.constants.HF_HUB_CACHE": str(tmp_path / "hub"),
            "huggingface_hub.constants.HF_HUB_DISABLE_XET": True,
            "huggingface_hub.constants.HF_HUB_OFFLINE": False,
            "huggingface_hub.hf_api.api.endpoint": server.url,
            "huggingface_hub.utils._http.time.sleep": lambda _: None,
            "datasets.config.HF_ENDPOINT": server.url,
            "datasets.config.HUB_DATASETS_URL": server.url + "/datasets" + resolve + "{path}",
            "datasets.config.HF_DATASETS_CACHE": tmp_path / "datasets",
            "datasets.config.USE_PARQUET_EXPORT": False,
            "datasets.config.HF_UPDATE_DOWNLOAD_COUNTS": False,
        }.items():
            monkeypatch.setattr(name, value)
        yield server
        server.shutdown()
