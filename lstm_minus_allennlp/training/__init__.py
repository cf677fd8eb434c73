"""Extensions to AllenNLP's trainer and evaluator."""
