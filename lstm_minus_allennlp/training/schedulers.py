"""The learning-rate schedules of the related papers."""

from typing import List, Optional

import torch
from allennlp.training.learning_rate_schedulers import LearningRateScheduler
from overrides import overrides


@LearningRateScheduler.register("decay_by_steps")
class DecayBySteps(LearningRateScheduler):
    """Dozat & Manning's: the rate times `factor ** (updates / steps)`."""

    def __init__(self, optimizer: torch.optim.Optimizer, factor: float, steps: int) -> None:
        super().__init__(optimizer)
        self.factor, self.steps, self.updates = factor, steps, 0

    @overrides
    def get_values(self) -> List[float]:
        return [rate * self.factor ** (self.updates / self.steps) for rate in self.base_values]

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
