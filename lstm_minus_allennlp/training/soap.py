"""SOAP (Vyas et al., 2024): Adam, along the principal axes of each matrix's gradients."""

from collections.abc import Sequence
from typing import Any

import torch
from allennlp.training.optimizers import AdamWOptimizer, Optimizer, make_parameter_groups
from overrides import overrides
from torch import Tensor, nn

_MEASURE_EVERY, _TURN_EVERY = 4, 20  # steps
_MEMORY = 0.9  # of the gradients' covariances


@Optimizer.register("soap")
class Soap(AdamWOptimizer):
    """
    Rows, and columns, are rotated in equal groups of at most `block`. Embeddings and vectors get
    plain AdamW, as everything does if `block` is 0. A row of an embedding is seldom used, so its
    steps are `embedding_scale` times as long, with the same decay.
    """

    def __init__(
        self,
        model_parameters: list[tuple[str, nn.Parameter]],
        parameter_groups: Any = None,
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.98),
        eps: float = 1e-8,
        weight_decay: float = 0.0,
        block: int = 128,
        embedding_scale: float = 1.0,
    ) -> None:
        embeddings = {weights for name, weights in model_parameters if "embedding" in name}
        groups = []
        for group in make_parameter_groups(model_parameters, parameter_groups or [(["."], {})]):
            group = {"lr": lr, "weight_decay": weight_decay, "block": block, **group}
            scaled = {
                "params": [x for x in group["params"] if x in embeddings],
                "lr": group["lr"] * embedding_scale,
                "weight_decay": group["weight_decay"] / embedding_scale,
                "block": 0,
            }
            others = [x for x in group["params"] if x not in embeddings]
            groups += [{**group, "params": others}, {**group, **scaled}]
        torch.optim.AdamW.__init__(self, groups, lr, betas, eps, weight_decay, fused=True)
        # A fused step would be handed scaled gradients under `use_amp`.
        self._step_supports_amp_scaling = False

    @torch.no_grad()
    @overrides(check_signature=False)
    def step(self) -> None:
        gradients = {}
        for group in self.param_groups:
            for weights in group["params"] if group["block"] else ():
                if weights.ndim == 2 and weights.grad is not None:
                    self._step_matrix(weights, weights.grad, group)
                    gradients[weights], weights.grad = weights.grad, None  # so AdamW leaves it
        super().step()
        for weights, gradient in gradients.items():
            weights.grad = gradient

    def _step_matrix(self, weights: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state = self.state[weights]
        if not state:
            axes = [_identities(gradient, size, group["block"]) for size in gradient.shape]
            state.update(axes=axes, covariances=list(map(torch.zeros_like, axes)), step=0)
            state.update(mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        done = int(state["step"])
        if done % _MEASURE_EVERY == 0:
            for covariance, side in zip(state["covariances"], (gradient, gradient.T)):
                rows = side.reshape(*covariance.shape[:2], -1)
                covariance.baddbmm_(rows, rows.mT, beta=_MEMORY)
        if done and done % _TURN_EVERY == 0:
            _turn(state)
        first, second = group["betas"]
        rotated = _rotate(gradient, state["axes"])
        state["mean"].lerp_(rotated, 1 - first)
        state["square"].mul_(second).addcmul_(rotated, rotated, value=1 - second)
        state["step"] = done = done + 1
        unbias = (1 - second**done) ** 0.5
        step = state["mean"] / state["square"].sqrt().add_(group["eps"] * unbias)
        step = _rotate(step, [x.mT for x in state["axes"]])
        weights.mul_(1 - group["lr"] * group["weight_decay"])
        weights.sub_(step, alpha=group["lr"] * unbias / (1 - first**done))


def _identities(like: Tensor, size: int, block: int) -> Tensor:
    width = max(x for x in range(1, block + 1) if size % x == 0)
    return torch.eye(width).to(like).repeat(size // width, 1, 1)


def _rotate(matrix: Tensor, axes: Sequence[Tensor]) -> Tensor:
    """`L.T @ matrix @ R`, where `axes` holds the diagonal blocks of L and of R."""
    left, right = axes
    rows = (left.mT @ matrix.reshape(*left.shape[:2], -1)).view(-1, *right.shape[:2])
    return (rows.transpose(0, 1) @ right).transpose(0, 1).reshape(matrix.shape)


def _turn(state: dict[str, Any]) -> None:
    """One round of power iteration on the axes. Adam's averages go along."""
    old = state["axes"]
    state["axes"] = [torch.linalg.qr(c @ x).Q for c, x in zip(state["covariances"], old)]
    turns = [before.mT @ after for before, after in zip(old, state["axes"])]
    state["mean"] = _rotate(state["mean"], turns)
    state["square"] = _rotate(state["square"], [x * x for x in turns])
