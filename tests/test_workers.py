"""One process, a pool and a Dask cluster give the same bytes."""

import os
import shutil
import signal

from builds import contents, made_up_rows, mini
from distributed import LocalCluster

from icefire.build import masking
from icefire.build.cache import Cache


def test_workers_change_nothing_even_if_one_is_killed(icefire, monkeypatch):
    monkeypatch.setattr(masking, "SHARD_ROWS", 10)
    rows = made_up_rows(200, threads=60)
    mini([row | {"text": f"Thanks, Margaret! {row['text']}", "author": "Tom"} for row in rows])

    def built(*options):
        shutil.rmtree("private/mini/cache", ignore_errors=True)
        icefire("build", "mini", *options)
        return contents("mini")

    alone = built("--processes", 1)
    assert built("--processes", 2) == alone

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        worker_dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        **loopback,
    ) as cluster:
        doomed, put = [cluster.workers[0].pid], Cache.put

        def put_and_kill(cache, key, result):
            if cache.folder.name == "masked" and doomed:
                os.kill(doomed.pop(), signal.SIGKILL)
            put(cache, key, result)

        monkeypatch.setattr(Cache, "put", put_and_kill)
        assert built("--scheduler", cluster.scheduler_address) == alone
        assert not doomed
