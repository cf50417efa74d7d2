"""Stable-Baselines3's vector environments. They need PyTorch, so only `make test-all` has them."""

import pytest
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("kind", [DummyVecEnv, SubprocVecEnv])
def test_ppo_trains_on_a_vector_of_environments(kind):
    envs = make_vec_env(
        "sphinx_cli.envs:Sphinx-v0", 2, seed=1, env_kwargs={"opponent": "level2"}, vec_env_cls=kind
    )
    try:
        learner = PPO("MlpPolicy", envs, n_steps=16, batch_size=16, n_epochs=1).learn(32)
        assert learner.num_timesteps == 32 and len(learner.ep_info_buffer) > 0
        assert [picture.shape for picture in envs.get_images()] == [(144, 144, 3)] * 2
    finally:
        envs.close()
