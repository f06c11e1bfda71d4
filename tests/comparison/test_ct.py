import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.metrics import mean_squared_error

from amsel.cli import main
from amsel.comparison import ct, trials
from amsel.comparison.experiments import Comparison
from tests.support import made_up_slices, shared


def zipped(data):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("slice_localization_data.csv", data)
    return buffer.getvalue()


@pytest.fixture
def mock(monkeypatch, tmp_path):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(server.body) + server.lacking))
            self.end_headers()
            self.wfile.write(server.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.lacking, server.body = 0, 0, zipped(made_up_slices(40))
        monkeypatch.setenv("AMSEL_CT_URL", f"http://127.0.0.1:{server.server_port}/ct.zip")
        monkeypatch.setenv("AMSEL_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_download_shows_progress_and_is_cached(mock):
    seen = []
    assert ct.fetch(lambda *told: seen.append(told)).x.shape == (40, 384)
    assert seen[-1] == (len(mock.body), len(mock.body))
    ct.fetch()
    assert mock.requests == 1
    ct.cache_file().write_bytes(b"PK damaged")
    assert len(ct.fetch().y) == 40


def test_a_failed_download_says_why_and_keeps_nothing(mock):
    mock.lacking = 10
    with pytest.raises(ValueError, match="cut short"):
        ct.fetch()
    mock.lacking, mock.body = 0, b"<html>Sign in</html>"
    with pytest.raises(ValueError, match="not the CT slices"):
        ct.fetch()
    mock.shutdown()
    mock.server_close()
    with pytest.raises(ValueError, match="offline"):
        ct.fetch()
    assert not ct.cache_file().exists()


def test_a_download_that_is_too_large_is_ended(mock, monkeypatch):
    monkeypatch.setattr(ct.files, "MAX_BYTES", 1000)
    mock.body = bytes(300_000)
    with pytest.raises(ValueError, match="It is too large"):
        ct.fetch()
    assert not list(ct.cache_file().parent.iterdir())


def test_a_cache_that_is_no_folder(mock):
    ct.cache_file().parent.touch()
    with pytest.raises(ValueError, match="Set AMSEL_CACHE"):
        ct.fetch()


def test_the_error_is_on_other_patients_and_agrees_with_scikit_learn():
    pool = ct.read(made_up_slices(80))
    plan = replace(Comparison().on("ct-slices"), queries=8).plan(pool)
    outcome = trials.trial(plan.setup, "uncertainty", plan.seed_of(0))
    run = trials.reopen(plan, "uncertainty", 0, outcome)
    held, study = run.problem.held_out, run.study
    others, asked = np.delete(np.arange(80), held), outcome["index"].astype(int)
    assert not set(pool.groups[held]) & set(pool.groups[others])
    assert set(asked) <= set(others)
    centre, unit = pool.y[others].mean(), pool.y[others].std()
    predictions = [
        GaussianProcessRegressor(h.kernel, alpha=0.15**2, optimizer=None)
        .fit(study.candidates[asked], (pool.y[asked] - centre) / unit)
        .predict(study.candidates[held])
        for h in study.hypotheses
    ]
    expected = mean_squared_error(pool.y[held], centre + unit * study.probabilities @ predictions)
    assert outcome["mse"][-1] == pytest.approx(expected)
    relabelled = replace(pool, y=pool.y[::-1].copy())
    assert Comparison().on("ct-slices").setup(relabelled).problem.hypotheses == run.problem.hypotheses


def test_the_real_subset(tmp_path, capsys):
    archive, out = tmp_path / "uci.zip", tmp_path / "out.csv"
    archive.write_bytes(zipped(shared("ct_slices_subset.csv").read_bytes()))
    options = ["--data", str(archive), "--runs", "2", "--queries", "5", "--workers", "1", "--out", str(out)]
    assert main(["compare", "ct-slices", *options]) == 0
    table = pd.read_csv(out)
    assert (len(table), table["p_true"].isna().all(), (table["mse"] > 0).all()) == (60, True, True)
    assert "757 of 53,500 CT slices, which can neither confirm nor refute" in capsys.readouterr().out
