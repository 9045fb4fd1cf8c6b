"""Asking a real server's admin listener."""

import http.client
import json
import re

from harness import TIMEOUT
from serving import ServingTest, wait_until


def parse_metrics(text):
    """From each sample's name, with its labels, to its value."""
    samples = re.findall(r"(?m)^cellwright_(\S+) (\S+)$", text)
    return {name: float(value) for name, value in samples}


class OperatingTest(ServingTest):
    @property
    def token(self):
        return (self.folder / "data/admin.token").read_text().strip()

    def ask(self, server, path, body=None, **headers):
        """The status and the text. With a body, it is a POST."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection = http.client.HTTPConnection(server.ready["admin"], timeout=TIMEOUT)
        try:
            connection.request("GET" if body is None else "POST", path, body, headers)
            self.response = connection.getresponse()
            return self.response.status, self.response.read().decode()
        finally:
            connection.close()

    def metrics(self, server):
        return parse_metrics(self.ask(server, "/metrics")[1])

    def wait_for_metric(self, server, name, least):
        wait_until(lambda: self.metrics(server)[name] >= least, lambda: f"{name} < {least}")

    def console(self, *words, status=0):
        result = self.cellwright("console", *words, status=status)
        return result.stderr if status else result.stdout

    def console_data(self, *words):
        return json.loads(self.console("--json", *words))["data"]
