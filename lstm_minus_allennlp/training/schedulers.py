"""The learning-rate schedules of the related papers."""

from typing import List, Optional

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from overrides import overrides


@LearningRateScheduler.register("decay_by_steps")
class DecayBySteps(LearningRateScheduler):
    """
    Dozat & Manning's: the rate times `factor ** (updates / steps)`. A run shorter than theirs would
    end at a high rate, so over the last `cooldown` of the run it also falls linearly to zero.
    """

    def __init__(
        self,
        optimizer: torch.optim.Optimizer,
        num_epochs: int,
        num_steps_per_epoch: int,
        factor: float,
        steps: int,
        cooldown: float = 0.0,
    ) -> None:
        super().__init__(optimizer)
        self.factor, self.steps, self.updates = factor, steps, 0
        self.total_updates, self.cooldown = num_epochs * num_steps_per_epoch, cooldown

    @overrides
    def get_values(self) -> List[float]:
        left = max(0.0, 1 - self.updates / self.total_updates)
        cooling = left / self.cooldown if left < self.cooldown else 1.0
        scale = cooling * self.factor ** (self.updates / self.steps)
        return [rate * scale for rate in self.base_values]

    @overrides
    def step_batch(self, batch_num_total: Optional[int] = None) -> None:
        self.updates += 1
        for group, rate in zip(self.optimizer.param_groups, self.get_values()):
            group["lr"] = rate


@LearningRateScheduler.register("halve_on_decline")
class HalveOnDecline(LearningRateScheduler):
    """After Cheng et al.'s: the rate is halved after each epoch in which the dev score falls."""

    def __init__(self, optimizer: torch.optim.Optimizer) -> None:
        super().__init__(optimizer)
        self.metric: Optional[float] = None
        self.halvings = 0

    @overrides
    def get_values(self) -> List[float]:
        return [rate / 2**self.halvings for rate in self.base_values]

    @overrides
    def step(self, metric: Optional[float] = None) -> None:
        if metric is not None and self.metric is not None and metric < self.metric:
            self.halvings += 1
        super().step(metric)
