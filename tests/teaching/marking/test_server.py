"""The server answers only on loopback, only with its token, and only with what the page needs."""

from urllib.parse import urlsplit

import psutil
import pytest
import requests

from scenewords.teaching.grades.output import OutputDirectory
from tests.support.marking import start_marking_server, write_answer_records

pytestmark = pytest.mark.slow


def test_server_guards_its_data(tmp_path, default_assignment):
    figure = OutputDirectory(tmp_path).write_figure(b"\x89PNG", ".png")
    write_answer_records(tmp_path, default_assignment, {"quill": {"q2.1": "Text"}}, [figure])
    with start_marking_server(tmp_path, "ann") as server:
        connections = psutil.Process(server.process.pid).net_connections()
        assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}

        origin = f"http://{urlsplit(server.url).netloc}"
        for path in ["", "page.js", "overview", "questions/q2.1", f"figures/{figure}"]:
            assert requests.get(server.url + path).status_code == 200
            assert requests.get(f"{origin}/wrong/{path}").status_code == 403
            assert requests.get(f"{origin}/{path}").status_code == 403
        for path in ["marks.csv", "figures/..%2Fmarks.csv", "..%2Fserver.py"]:
            assert not requests.get(server.url + path).ok

        change = {"field": "fraction", "target": "cuts", "value": 0.25, "replaces": []}
        path = "questions/q2.1/changes"
        body = {"answerId": "", "changes": [change]}
        assert requests.post(f"{origin}/wrong/{path}", json=body).status_code == 403
        for invalid_change in [change | {"value": 2}, change | {"field": "other"}, {}]:
            invalid_body = body | {"changes": [invalid_change]}
            assert requests.post(server.url + path, json=invalid_body).status_code == 400
        assert not list(tmp_path.glob("marking/*.jsonl"))
        assert requests.post(server.url + path, json=body).ok
        assert list(tmp_path.glob("marking/ann.jsonl"))
