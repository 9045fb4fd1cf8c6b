"""What `cellwright console` asks of a server."""

import json

from cellwright import Future
from cellwright.console import running, server
from cellwright.console.parameters import SecretNeeded

from .routes import BadRequest, Request, plain, route


def _words_of(request: Request) -> list[str]:
    body = request.json()
    words = body.get("words") if isinstance(body, dict) else None
    if not isinstance(words, list) or not all(isinstance(each, str) for each in words):
        raise BadRequest('expected {"words": ["COMMAND", ...]}')
    return words


@route("POST", "/console")
def run(request: Request) -> None:
    words = _words_of(request)

    def answer(outcome: Future) -> None:
        if error := outcome.exception():
            needs = error.name if isinstance(error, SecretNeeded) else None
            request.respond_json({"ok": False, "error": str(error), "needs": needs}, 422)
            return
        result = outcome.result()
        try:
            body = {"ok": True, "text": result.text, "data": result.data,
                    "has_secret": running.has_secret(words)}
            if isinstance(result.data, dict) and result.data.get("exits"):
                server.listener.respondAtExit(request.id, json.dumps(plain(body)))
            else:
                request.respond_json(body)
        except Exception as error:
            request.respond_json({"ok": False, "error": f"its result is unreadable: {error}"}, 500)

    running.run(words).add_done_callback(answer)


@route("POST", "/console/complete")
def complete(request: Request) -> None:
    request.respond_json(running.complete(_words_of(request)))
