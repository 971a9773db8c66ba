"""Downloading the standard subset's pinned sources: in parallel, checked, and never twice."""

import hashlib
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from itertools import count
from pathlib import Path
from tempfile import NamedTemporaryFile
from threading import Lock
from urllib.parse import quote

import requests
from requests.adapters import HTTPAdapter, Retry
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader

from .encodings import MAX_PAPER_CHARACTERS
from .standard import ListedPaper

GITHUB = "https://raw.githubusercontent.com"
CONNECTIONS = 8
_TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 600
_FIRST_WAIT_SECONDS = 1
_RETRY = Retry(
    total=3, backoff_factor=0.5, status_forcelist=(500, 502, 503, 504), respect_retry_after_header=False
)


def download_sources(papers: Sequence[ListedPaper], folder: Path, server: str = GITHUB) -> dict[str, str]:
    """Puts each paper's files under `folder/<name>`. Returns, by name, why a paper could not be had."""
    files = [(paper, path) for paper in papers for path in paper.files]
    wanted = [
        (paper, path)
        for paper, path in files
        if not _is_intact(folder / paper.name / path, paper.files[path])
    ]
    with _Downloader(folder, server) as downloader, ThreadPoolExecutor(CONNECTIONS) as pool:
        problems = pool.map(lambda file: downloader.fetch(*file), wanted)
        progress = tqdm(problems, "Downloading", len(files), initial=len(files) - len(wanted), unit="file")
        return {paper.name: problem for problem, (paper, _) in zip(progress, wanted, strict=True) if problem}


def _is_intact(path: Path, sha256: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256


class _Downloader(requests.Session):
    def __init__(self, folder: Path, server: str) -> None:
        super().__init__()
        self.folder, self.server, self.unanswered = folder, server.rstrip("/"), 0
        self.rate_limit = _RateLimit()
        self.mount(self.server, HTTPAdapter(pool_maxsize=CONNECTIONS, max_retries=_RETRY))

    def fetch(self, paper: ListedPaper, path: str) -> str | None:
        """Stores one file, or says why not."""
        if self.unanswered >= CONNECTIONS:  # Waiting for each of hundreds of files would take an hour.
            return f"{self.server} does not answer"
        url = f"{self.server}/{paper.repository}/{paper.commit}/{quote(path)}"
        try:
            with self._get_patiently(url) as response:
                self.unanswered = 0
                if not response.ok:
                    return f"{url} answers {response.status_code}"
                content = _body(response)
        except _StillLimited:
            return (
                f"{self.server} asks for a wait of over {LONGEST_WAIT_SECONDS} seconds (429); run again later"
            )
        except requests.RequestException as error:
            self.unanswered += 1
            return f"{url} could not be fetched ({type(error).__name__})"
        if hashlib.sha256(content).hexdigest() != paper.files[path]:
            return f"{url} is not the file that the list pins"
        target = self.folder / paper.name / path
        target.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=target.parent, prefix=".part-", delete=False) as file:
            file.write(content)
        Path(file.name).replace(target)
        return None

    def _get_patiently(self, url: str) -> requests.Response:
        for attempt in count():
            self.rate_limit.wait()
            response = self.get(url, timeout=_TIMEOUT_SECONDS, stream=True)
            if response.status_code != HTTPStatus.TOO_MANY_REQUESTS:
                break
            response.close()
            self.rate_limit.pause(max(_asked_wait(response), min(60, _FIRST_WAIT_SECONDS * 2**attempt)))
        self.rate_limit.waited = 0
        return response


class _StillLimited(Exception):
    pass


class _RateLimit:
    """A 429 on one connection pauses them all. `waited` adds up the pauses since the last other answer."""

    def __init__(self) -> None:
        self.until, self.waited, self.lock = 0.0, 0.0, Lock()

    def pause(self, seconds: float) -> None:
        with self.lock:
            now = time.monotonic()
            if now >= self.until and self.waited + seconds <= LONGEST_WAIT_SECONDS:
                tqdm.write(f"The server limits the rate of downloads: waiting {seconds:.0f} s", sys.stderr)
            self.waited += max(0, now + seconds - max(now, self.until))
            self.until = max(self.until, now + seconds)

    def wait(self) -> None:
        while (left := self.until - time.monotonic()) > 0:
            if max(left, self.waited) > LONGEST_WAIT_SECONDS:
                raise _StillLimited
            time.sleep(left)


def _asked_wait(response: requests.Response) -> float:
    try:
        return _RETRY.parse_retry_after(response.headers.get("Retry-After", "0"))
    except InvalidHeader:
        return 0


def _body(response: requests.Response) -> bytes:
    content = bytearray()
    for chunk in response.iter_content(1 << 16):
        content += chunk
        if len(content) > MAX_PAPER_CHARACTERS:
            break
    return bytes(content)
