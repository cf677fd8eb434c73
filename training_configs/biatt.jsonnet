// Cheng et al. (2016): bi-directional attention with agreement.
(import 'base.libsonnet') + {
  data_loader+: { max_words: 800, min_batches: 100 },
  model+: {
    input_layer: {
      type: 'word_and_tag',
      word_dim: 100,
      tag_dim: 100,
      projection_dim: 368,
      activation: { type: 'leaky_relu', negative_slope: 0.1 },
      rare_word_dropout: 1.0,
      dropout: 0.3,
    },
    encoder: { type: 'bigru', input_dim: 368, hidden_dim: 184 },
    scorer: { type: 'bidirectional_attention', hidden_dim: 368, dropout: 0.3 },
    decoder: { type: 'mst' },
    loss: { type: 'cross_entropy' },
    train_in_bfloat16: true,
  },
  trainer+: {
    num_epochs: 16,
    optimizer: $.adam(0.0015),
    grad_norm: 5.0,
    learning_rate_scheduler: { type: 'halve_on_decline' },
    moving_average: $.weight_average,
  },
}
