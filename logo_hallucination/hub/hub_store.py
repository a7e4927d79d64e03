"""A board in a dataset repo on the Hub, which submitters change by pull request."""

import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import (
    CommitInfo,
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    Discussion,
    HfApi,
    RepoFile,
)

from ..errors import LogoError
from ..hub_ids import hub_errors
from ..storage import cache_dir, digest, lock_for, write_file
from .board_files import BoardChange, BoardFile, Listing, OpenRequest, Unreachable
from .entries import Entry, Rerun

TIME_LIMIT = 15.0  # Seconds for each call.

# A request's title says what it adds and removes. Comparing its files with the board's cannot: the board has
# moved on since the request branched off. An id is cut to its hash, since a title holds 200 characters.
_ADDS = re.compile(r"^Submit \S*([0-9a-f]{16})")
_REMOVES = re.compile(r"(?:^Withdraw|, replacing) \S*([0-9a-f]{16})$")


class HubStore:
    """A pull request can add any file, but cannot make a tag. So a rerun counts only while a tag names its content."""

    on_hub = True

    def __init__(self, repo_id: str, token: str | None = None) -> None:
        self.repo_id = repo_id
        self.api = HfApi(token=token)

    def __str__(self) -> str:
        return self.repo_id

    def listing(self) -> Listing:
        files = self._files("main")
        tags = {tag.name for tag in self._call("read the board", self.api.list_repo_refs).tags}
        return Listing(files, lambda rerun: _tag(rerun) in tags)

    def account(self, declared: str) -> str:
        """The token's user, whatever name was declared."""
        return str(_in_time("sign in to the Hub", self.api.whoami)["name"])

    def turn(self, account: str) -> FileLock:
        """Keeps one account's double press from opening two requests, and holds up nobody else."""
        return lock_for(cache_dir("board") / self.repo_id / account)

    def open_requests(self, account: str, listing: Listing) -> list[OpenRequest]:
        """Those of the account's pull requests that `accept` would take."""
        wanted = {"author": account, "discussion_type": "pull_request", "discussion_status": "open"}
        requests = []
        for discussion in self._call("list the pull requests of", self.api.get_repo_discussions, **wanted):
            try:
                change = self.change_in(discussion, listing)
            except Unreachable:
                raise
            except LogoError:
                continue
            requests.append(OpenRequest(discussion.num, discussion.url, change))
        return requests

    def pull_request(self, number: int) -> Discussion:
        action = f"read pull request {number} of"
        request = self._call(action, self.api.get_discussion_details, discussion_num=number)
        if not request.is_pull_request or request.status != "open":
            raise LogoError(f"Number {number} of {self} is not an open pull request.")
        return request

    def change_in(self, request: Discussion, listing: Listing) -> BoardChange:
        """What a pull request does to its author's own entries. All else in it is ignored."""
        proposed = Listing(self._files(str(request.git_reference)), lambda rerun: False)
        before, after = set(listing.entry_ids(request.author)), set(proposed.entry_ids(request.author))
        adding, removing = _ADDS.search(request.title), _REMOVES.search(request.title)
        removed = [name for name in before - after if removing and name.endswith(removing[1])]
        if removing and not adding:
            if not removed:
                raise LogoError(f"It withdraws no entry of {request.author} that is on the board.")
            return BoardChange(removes=removed[0])
        added = [name for name in after - before if not adding or name.endswith(adding[1])]
        if len(added) != 1:
            raise LogoError(f"It must add one entry in the name of {request.author}, and adds {len(added)}.")
        return BoardChange(proposed.entry(added[0]), removed[0] if removed else None)

    def propose(self, change: BoardChange, listing: Listing, superseded: OpenRequest | None = None) -> str:
        """Open a pull request in the name of the token's user, and return its address."""
        url = superseded.url if superseded else ""
        if change.adds or change.removes:
            operations = _operations(change.adds, listing.paths_of(change.removes))
            url = str(
                self._commit("open a pull request on", operations, _title(change), create_pr=True).pr_url
            )
        if superseded:
            self._close(superseded.number, f"Replaced by {url}." if change.adds else "Withdrawn.")
        return url

    def accept(self, number: int, change: BoardChange, listing: Listing) -> None:
        operations = _operations(change.adds, listing.paths_of(change.removes))
        commit = self._commit(f"accept pull request {number} of", operations, f"{_title(change)} (#{number})")
        self._close(number, f"Accepted in commit {commit.oid}.")

    def vouch(self, rerun: Rerun) -> None:
        action = "mark the entry as verified in"
        commit = self._commit(action, _operations(rerun, []), f"Verify {rerun.entry}")
        self._call(action, self.api.create_tag, tag=_tag(rerun), revision=commit.oid, exist_ok=True)

    def _files(self, revision: str) -> dict[str, BoardFile]:
        commit = self._call("read the board", self.api.repo_info, revision=revision).sha
        tree = self._call("read the board", self.api.list_repo_tree, recursive=True, revision=commit)
        return {
            file.path: BoardFile(file.size, partial(self._download, file, commit))
            for file in tree
            if isinstance(file, RepoFile) and file.path.endswith(".json")
        }

    def _download(self, file: RepoFile, commit: str) -> bytes:
        """Kept by content: the client's own cache would ask about every file again after each commit."""
        kept = cache_dir("board") / digest(file.blob_id)
        if not kept.exists():
            path = self._call("read the board", self.api.hf_hub_download, filename=file.path, revision=commit)
            write_file(kept, Path(path).read_bytes())
        return kept.read_bytes()

    def _commit(
        self, action: str, operations: list[CommitOperation], title: str, **options: bool
    ) -> CommitInfo:
        return self._call(
            action, self.api.create_commit, operations=operations, commit_message=title, **options
        )

    def _close(self, number: int, comment: str) -> None:
        closing = {"discussion_num": number, "new_status": "closed", "comment": comment}
        self._call(f"close pull request {number} of", self.api.change_discussion_status, **closing)

    def _call(self, action: str, method: Callable[..., Any], **arguments: Any) -> Any:
        """One of the client's calls on this repo. `action` ends where the repo's name goes."""

        def call() -> Any:
            reply = method(self.repo_id, repo_type="dataset", **arguments)
            return list(reply) if isinstance(reply, Iterator) else reply  # A listing asks as it is read.

        return _in_time(f"{action} {self}", call)


def _in_time[Result](action: str, call: Callable[[], Result]) -> Result:
    """Most of the client's calls take no time limit, so each runs in a thread that can be left behind."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            with hub_errors(action):
                outcome.set_result(call())
        except LogoError as error:
            outcome.set_exception(Unreachable(str(error)))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    if not wait([outcome], TIME_LIMIT).done:
        raise Unreachable(f"Could not {action}: the Hub gave no good answer in {TIME_LIMIT:g} seconds.")
    return outcome.result()


def _operations(added: Entry | Rerun | None, removed: list[str]) -> list[CommitOperation]:
    additions = [CommitOperationAdd(added.path, added.encoded())] if added else []
    return [*additions, *map(CommitOperationDelete, removed)]


def _title(change: BoardChange) -> str:
    if not change.adds:
        return f"Withdraw {change.removes}"
    replacing = f", replacing {change.removes[-16:]}" if change.removes else ""
    return f"Submit {change.adds.id}{replacing}"


def _tag(rerun: Rerun) -> str:
    return f"verified-{rerun.fingerprint[:32]}"
