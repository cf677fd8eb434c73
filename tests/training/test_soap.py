from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn

from lstm_minus_allennlp import plugin  # noqa: F401
from lstm_minus_allennlp.training.soap import Soap
from tests.helpers import random_scores

SHAPES = {"weight": (6, 10), "bias": (6,), "embedding.weight": (7, 3)}


def parameters():
    return {name: nn.Parameter(torch.tensor(random_scores(0, *x))) for name, x in SHAPES.items()}


def descend(optimizer, weights, seeds):
    for seed in seeds:
        for each in weights.values():
            each.grad = each.detach() + torch.tensor(random_scores(seed, *each.shape))
        optimizer.step()
    return torch.cat([x.detach().flatten() for x in weights.values()])


@pytest.mark.parametrize("block", [0, 1])
def test_with_nothing_to_rotate_it_is_adamw(block):
    ours, theirs = parameters(), parameters()
    soap = Soap(list(ours.items()), lr=0.01, weight_decay=0.3, block=block, embedding_scale=3)
    groups = [
        {"params": [theirs["weight"], theirs["bias"]], "lr": 0.01, "weight_decay": 0.3},
        {"params": [theirs["embedding.weight"]], "lr": 0.03, "weight_decay": 0.1},
    ]
    adamw = torch.optim.AdamW(groups, betas=(0.9, 0.98))
    torch.testing.assert_close(descend(soap, ours, range(50)), descend(adamw, theirs, range(50)))
    assert all(x.grad is not None for x in ours.values())


@pytest.mark.parametrize("block", [5, 10])
def test_it_steps_along_the_singular_vectors_of_a_steady_gradient(block):
    """Adam makes each singular value 1, within each block."""
    part = random_scores(1, 3, 3) + np.diag([6, 3, 0]).astype(np.float32)
    weights = nn.Parameter(torch.zeros(10, 10, dtype=torch.float64))
    gradient = np.zeros((10, 10))
    gradient[5:8, 6:9] = part
    soap = Soap([("weight", weights)], lr=1.0, betas=(0.5, 0.5), eps=1e-3, block=block)
    for _ in range(600):
        weights.data.zero_()
        weights.grad = torch.tensor(gradient)
        soap.step()
    left, _, right = np.linalg.svd(part)
    gradient[5:8, 6:9] = left @ right
    np.testing.assert_allclose(-weights.detach().numpy(), gradient, atol=0.01)


def test_it_goes_on_from_a_checkpoint_as_if_never_stopped():
    weights = parameters()
    soap = Soap(list(weights.items()), lr=0.01, block=5)
    descend(soap, weights, range(30))
    copied = deepcopy(weights)
    recovered = Soap(list(copied.items()), lr=0.01, block=5)
    recovered.load_state_dict(deepcopy(soap.state_dict()))
    rest = range(30, 70)
    assert torch.equal(descend(soap, weights, rest), descend(recovered, copied, rest))
