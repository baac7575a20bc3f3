"""A Ray cluster of several nodes on this machine, which talks to 127.0.0.1 alone."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from typing import Any
from unittest import mock

# The first has Ray bind to 127.0.0.1, and not look for the address of a route to the outside. Ray
# reads it when it is imported.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")


def add_node(cluster: Any, cores: int, **options: Any) -> Any:
    return cluster.add_node(
        num_cpus=cores,
        num_gpus=0,
        node_ip_address="127.0.0.1",
        object_store_memory=100 << 20,
        include_dashboard=False,
        **options,
    )


@contextlib.contextmanager
def local_cluster(cores: Sequence[int]) -> Iterator[Any]:
    """Gives a `ray.cluster_utils.Cluster` with a node for each number. The first is the head."""
    import ray._private.node
    import ray.cluster_utils

    # With the dashboard and usage reporting both off, Ray's API server still asks three clouds'
    # metadata addresses where it runs. Tasks do without that server.
    without_server = mock.patch.object(ray._private.node.Node, "start_api_server")
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir="/tmp") as folder,
        mock.patch.dict(os.environ, RAY_TMPDIR=folder),
        without_server,
    ):
        cluster = ray.cluster_utils.Cluster()
        try:
            quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
            add_node(cluster, cores[0], _system_config=quick)
            for count in cores[1:]:
                add_node(cluster, count)
            yield cluster
        finally:
            cluster.shutdown()
