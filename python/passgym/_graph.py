from typing import Any

from numpy.typing import NDArray

from passgym import _core
from passgym._optional import require

VOCABULARY = tuple(_core.VOCABULARY)


def to_networkx(graph: dict[str, NDArray[Any]]) -> Any:
    """The `graph` observation as a `networkx.MultiDiGraph`, with ProGraML's attributes.

    Nodes have `type`, `text`, `function` and `block`. Edges have `flow` and `position`.
    """
    view = require("networkx", "to_networkx").MultiDiGraph()
    view.add_nodes_from(
        (node, {"type": kind, "text": VOCABULARY[token], "function": function, "block": block})
        for node, (kind, token, function, block) in enumerate(graph["x"].tolist())
    )
    edges = zip(graph["edge_index"].T.tolist(), graph["edge_attr"].tolist(), strict=True)
    view.add_edges_from(
        (*ends, {"flow": flow, "position": position}) for ends, (flow, position) in edges
    )
    return view
