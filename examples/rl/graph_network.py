"""A graph network of PyTorch Geometric that learns how far clang -Oz will shrink a program."""

import argparse
import math

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.nn import RGCNConv, global_mean_pool

import passgym

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--programs", type=int, default=32)
parser.add_argument("--epochs", type=int, default=100)
arguments = parser.parse_args()

env = passgym.PassEnv(objective="instcount", observation="graph")
examples = []
for seed in range(arguments.programs):
    graph, _ = env.reset(seed=seed)
    arrays = {name: torch.from_numpy(array) for name, array in graph.items()}
    examples.append(Data(**arrays, y=math.log(env.baseline_cost() / env.cost())))
batch = Batch.from_data_list(examples)

torch.manual_seed(0)
words = torch.nn.Embedding(len(passgym.VOCABULARY), 16)
mix, head = RGCNConv(16, 16, num_relations=3), torch.nn.Linear(16, 1)
optimizer = torch.optim.Adam(torch.nn.ModuleList([words, mix, head]).parameters(), lr=0.01)
for epoch in range(arguments.epochs):
    nodes = mix(words(batch.x[:, 1]), batch.edge_index, batch.edge_attr[:, 0]).relu()
    loss = (head(global_mean_pool(nodes, batch.batch))[:, 0] - batch.y).square().mean()
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if epoch in (0, arguments.epochs - 1):
        print(f"epoch {epoch}: loss {loss.item():.4f}")
