"""The replies to some requests: those that are stored, and the others from the server."""

import json
import logging
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress

from filelock import Timeout

from corpora import Text
from locators.llm import context, models
from locators.llm.calls import Abandoned
from locators.llm.replies import Body, Reply
from locators.llm.server import Server
from locators.llm.settings import LlmSettings
from locators.llm.store import Store
from locators.support import progress

# Waits are made of steps this long, since Ctrl-C does not end a wait on Windows, nor in another thread.
_STEP_S = 0.1
# After Ctrl-C, a reply that is nearly there is still kept.
_GRACE_S = 1.0


def _size(body: Body) -> int:
    return len(json.dumps(body["messages"], ensure_ascii=False).encode(errors="replace"))


class Batch:
    """All are of the model that answered last, unless the first new reply shows that another answers now."""

    def __init__(
        self, settings: LlmSettings, server: Server, store: Store, bodies: Mapping[Text, Body]
    ) -> None:
        self._settings = settings
        self._server = server
        self._store = store
        self._bodies = dict(sorted(bodies.items(), key=lambda item: -_size(item[1])))
        self._listed = server.only_model and store.named(server.only_model)
        self._model = self._expected_model()
        self._found = self._stored()
        self._has_room = False

    def _expected_model(self) -> str:
        last = self._store.last_model(self._bodies.values())
        if self._listed and not (last and models.is_release(last, of=self._listed)):
            return self._listed
        return last or self._settings.model

    def _stored(self) -> dict[Text, Reply]:
        found = {text: self._store.find(body, self._model) for text, body in self._bodies.items()}
        return {text: reply for text, reply in found.items() if reply}

    def _missing(self) -> list[Text]:
        return [text for text in self._bodies if text not in self._found]

    def due(self) -> list[Text]:
        """Longest first. Only a new reply can tell whether a stand-in still answers, so one is then due."""
        if missing := self._missing():
            return missing
        if models.is_release(self._model, of=self._listed or self._settings.model):
            return []
        return [text for text, reply in self._found.items() if reply.model][-1:]

    def replies(self) -> dict[Text, Reply]:
        due = self.due()
        if self._found:
            self._store.note_model(self._model)  # so that every fold goes by one model
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            try:
                # The first go alone: a wrong key takes one request, and we learn who answers, and what fits.
                if due:
                    self._learn_who_answers(pool, due)
                for text in self._missing():
                    if self._has_room:
                        break
                    self._ask_all(pool, [text])
                self._ask_all(pool, self._missing())
            finally:
                self._server.hang_up()
        return self._found

    def _learn_who_answers(self, pool: ThreadPoolExecutor, due: Sequence[Text]) -> None:
        expected = self._model
        had_replies = bool(self._found)
        for text in due:
            self._ask_all(pool, [text])
            if self._found[text].model:
                break
        if self._model == expected:
            self._store.note_model(expected)
            return
        if had_replies:
            logging.getLogger(__name__).warning(
                "%s answers now in place of %s, so it is asked about every text.", self._model, expected
            )
        self._found = self._stored()

    def _ask_all(self, pool: ThreadPoolExecutor, texts: Sequence[Text]) -> None:
        """After a failure nothing more is sent, and the replies on their way are still kept."""
        futures: list[Future[None]] = []
        try:
            for text in texts:
                futures.append(pool.submit(self._ask, text))
            pending = set(futures)
            while pending:
                _, pending = wait(pending, _STEP_S)
                progress.report(len(self._found) / len(self._bodies))
        except KeyboardInterrupt:
            self._server.stopped.set()
            wait(futures, _GRACE_S)
            raise
        for future in futures:
            future.result()

    def _ask(self, text: Text) -> None:
        try:
            with suppress(Abandoned), self._locked(self._bodies[text]):
                self._found[text] = self._reply(text)
        except BaseException:
            self._server.stopped.set()
            raise

    @contextmanager
    def _locked(self, body: Body) -> Iterator[None]:
        lock = self._store.lock(body)
        while not lock.is_locked:
            if self._server.stopped.is_set():
                raise Abandoned
            with suppress(Timeout):
                lock.acquire(_STEP_S)
        try:
            yield
        finally:
            lock.release()

    def _reply(self, text: Text) -> Reply:
        body = self._bodies[text]
        if text not in self._found and (by_another_run := self._store.find(body, self._model)):
            return by_another_run
        reply = self._server.ask(body)
        if reply.too_long:
            return reply  # it cost nothing, and the server may be given more room
        if reply.model and not self._has_room:
            self._has_room = self._check_context(body, reply)
        reply = self._server.finished(body, reply)
        reply.checked = True
        if reply.model:
            reply.model = self._store.named(reply.model)
        if reply.model and reply.model != self._model:
            self._model = reply.model
            self._store.note_model(reply.model)
        model = reply.model or self._model
        if earlier := self._store.find(body, model):
            return earlier
        self._store.keep(body, model, reply)
        return reply

    def _check_context(self, body: Body, reply: Reply) -> bool:
        shortest = self._bodies[next(reversed(self._bodies))]["messages"][-1]
        return context.check(
            body["messages"],
            reply.prompt_tokens,
            shortest,
            lambda messages: self._server.prompt_tokens(body | {"messages": messages}),
        )
