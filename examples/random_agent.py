"""Plays one episode of random passes on a generated kernel."""

import gymnasium as gym

import passgym

env = gym.make("passgym/Size-v0")
compiler = env.unwrapped
assert isinstance(compiler, passgym.PassEnv)

_, info = env.reset(seed=0)
env.action_space.seed(0)
print(f"{info['program']}: {compiler.cost():.0f} bytes, {compiler.baseline_cost():.0f} with -Oz")

done = False
while not done:
    action = env.action_space.sample(mask=compiler.action_masks().astype("int8"))
    _, reward, terminated, truncated, info = env.step(action)
    done = terminated or truncated
    if reward != 0:
        print(f"  {compiler.action_names[action]:<32}{reward:+.3f}{info['cost']:>7.0f} bytes")
compiler.close()
