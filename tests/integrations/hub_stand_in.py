"""As much of the Hub's HTTP interface as publishing and loading use, kept in memory."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote, urlsplit

TOKEN = "hf_dummy"


@dataclass
class Repository:
    files: dict = field(default_factory=dict)
    private: bool = False
    sdk: str | None = None

    @property
    def commit(self):
        return hashlib.sha1(
            repr([(name, hash(file)) for name, file in self.files.items()]).encode()
        ).hexdigest()


def handler_for(repositories):
    """`repositories` is filled by path, such as `datasets/lab/highlightbench`."""
    large_files = {}

    class Handler(BaseHTTPRequestHandler):
        def route(self):
            path = unquote(urlsplit(self.path).path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            address = f"http://{self.headers['Host']}"
            if path.startswith("/large/"):
                large_files[path.removeprefix("/large/")] = body
                return self.send({})
            is_write = path == "/api/repos/create" or "/commit/" in path
            if is_write and self.headers.get("Authorization") != f"Bearer {TOKEN}":
                return self.send({"error": "Invalid credentials in Authorization header"}, 401)
            if path == "/api/validate-yaml":
                return self.send({"errors": [], "warnings": []})
            if path == "/api/repos/create":
                asked = json.loads(body)
                name = f"{asked['type']}s/{asked['organization']}/{asked['name']}"
                status = 409 if name in repositories else 200
                private = asked.get("private") or asked.get("visibility") == "private"
                repositories.setdefault(name, Repository(private=private, sdk=asked.get("sdk")))
                return self.send({"url": f"{address}/{name}"}, status)
            found = re.fullmatch(r"(?:/api)?/(\w+/[\w-]+/\w+)(?:\.git)?(?:/([\w-]+)/([^/]+)/?(.*))?", path)
            if not found or found[1] not in repositories:
                return self.send({"error": "Repository not found"}, 404, {"X-Error-Code": "RepoNotFound"})
            name, action, revision, inner = found.groups()
            repository = repositories[name]
            if action == "info":
                objects = json.loads(body)["objects"]
                uploads = [
                    o | {"actions": {"upload": {"href": f"{address}/large/{o['oid']}"}}} for o in objects
                ]
                return self.send({"objects": uploads})
            if revision not in (None, "main", repository.commit):
                return self.send({"error": "Revision not found"}, 404, {"X-Error-Code": "RevisionNotFound"})
            return getattr(self, f"on_{action or 'revision'}".replace("-", "_"))(
                name, repository, inner, body
            )

        do_GET = do_HEAD = do_POST = do_PUT = route

        def on_revision(self, name, repository, inner, body):
            siblings = [{"rfilename": file} for file in repository.files]
            info = {"id": name.partition("/")[2], "sha": repository.commit, "private": repository.private}
            self.send(info | {"siblings": siblings})

        def on_preupload(self, name, repository, inner, body):
            def mode(path):
                return "lfs" if path.endswith((".parquet", ".png", ".whl")) else "regular"

            paths = [file["path"] for file in json.loads(body)["files"]]
            self.send({"files": [{"path": p, "uploadMode": mode(p), "shouldIgnore": False} for p in paths]})

        def on_commit(self, name, repository, inner, body):
            for line in map(json.loads, body.splitlines()):
                value = line["value"]
                if line["key"] == "file":
                    repository.files[value["path"]] = base64.b64decode(value["content"])
                elif line["key"] == "lfsFile":
                    repository.files[value["path"]] = large_files[value["oid"]]
                elif line["key"] == "deletedFile":
                    del repository.files[value["path"]]
            url = f"http://{self.headers['Host']}/{name}/commit/{repository.commit}"
            self.send({"commitUrl": url, "commitOid": repository.commit})

        def on_tree(self, name, repository, inner, body):
            recursive = "recursive=true" in self.path.lower()
            entries = entries_of(repository).items()
            self.send(
                [
                    e
                    for p, e in entries
                    if p.rpartition("/")[0] == inner or (recursive and p.startswith(inner))
                ]
            )

        def on_paths_info(self, name, repository, inner, body):
            self.send(
                [entry for path, entry in entries_of(repository).items() if path in unquote(body.decode())]
            )

        def on_resolve(self, name, repository, inner, body):
            headers = {"X-Repo-Commit": repository.commit}
            if inner not in repository.files:
                return self.send(
                    {"error": "Entry not found"}, 404, headers | {"X-Error-Code": "EntryNotFound"}
                )
            file = repository.files[inner]
            headers["ETag"] = f'"{hashlib.sha1(file).hexdigest()}"'
            if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
                headers["Content-Range"] = f"bytes {span[1]}-{span[2]}/{len(file)}"
                return self.send(file[int(span[1]) : int(span[2]) + 1], 206, headers)
            return self.send(file, 200, headers)

        def send(self, content, status=200, headers=None):
            body = content if isinstance(content, bytes) else json.dumps(content).encode()
            self.send_response(status)
            for header in {"Content-Length": len(body), **(headers or {})}.items():
                self.send_header(*header)
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    return Handler


def entries_of(repository):
    folders = {path.rpartition("/")[0] for path in repository.files} - {""}
    entries = {path: {"type": "directory", "size": 0} for path in folders}
    entries |= {path: {"type": "file", "size": len(file)} for path, file in repository.files.items()}
    return {path: entry | {"path": path, "oid": "0" * 40} for path, entry in entries.items()}
