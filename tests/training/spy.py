import os

from allennlp.training import TrainerCallback


class Spy(TrainerCallback):
    """Writes down the sentences that this process learns from."""

    def on_batch(self, trainer, inputs, outputs, metrics, epoch, number, is_training, **_):
        with open(f"{self.serialization_dir}/seen-{os.getpid()}", "a") as seen:
            if is_training and inputs[0]["weight"]:
                print(*(f"{epoch}:{x.sentence.line}" for x in inputs[0]["sentences"]), file=seen)
