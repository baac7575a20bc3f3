"""A policy gradient in plain PyTorch. `passgym suggest --policy mine.policy` runs the result."""

import argparse

import gymnasium as gym
import torch

import passgym

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rounds", type=int, default=150)
parser.add_argument("--output", default="mine.policy")
arguments = parser.parse_args()

HORIZON, EPISODES = 12, 16
torch.manual_seed(0)
torch.set_num_threads(1)
envs = gym.make_vec("passgym/InstCount-v0", EPISODES, horizon=HORIZON, reward="final")
assert isinstance(envs, passgym.PassVectorEnv)
(width,) = envs.single_observation_space.shape or ()
network = torch.nn.Sequential(
    torch.nn.Linear(width, 64), torch.nn.Tanh(), torch.nn.Linear(64, len(envs.action_names))
)
optimizer = torch.optim.Adam(network.parameters(), lr=0.01)

for number in range(arguments.rounds):
    # All play one program, so that each episode is judged against the others on equal terms.
    observations = envs.reset(seed=[number] * EPISODES)[0]
    log_chances, returns = torch.zeros(EPISODES), torch.zeros(EPISODES)
    for _ in range(HORIZON):
        scores = network(torch.from_numpy(observations))
        allowed = torch.from_numpy(envs.action_masks())
        choice = torch.distributions.Categorical(logits=scores.masked_fill(~allowed, -1e9))
        actions = choice.sample()
        observations, rewards = envs.step(actions.numpy())[:2]
        log_chances = log_chances + choice.log_prob(actions)
        returns += torch.from_numpy(rewards).float()
    advantages = (returns - returns.mean()) / (returns.std() + 1e-6)
    optimizer.zero_grad()
    (-advantages * log_chances).mean().backward()
    optimizer.step()
    if number % 10 == 0:
        print(f"round {number}: mean return {returns.mean():.3f}")

passgym.export_policy(network, envs, arguments.output)
print(f"wrote {arguments.output}")
