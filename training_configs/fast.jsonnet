// Reads only words; predicts tags, trees and sentence ends. Built for speed on a CPU.
(import 'base.libsonnet') + {
  width:: 128,
  vocabulary: { min_count: { tokens: 2 } },
  data_loader+: { max_words: 800, min_batches: 200 },
  model+: {
    input_layer: {
      type: 'subword',
      dim: $.width,
      buckets: 30000,
      word_dropout: 0.35,
      feature_dropout: 0.27,
      dropout: 0.3,
    },
    encoder: {
      type: 'bilstm',
      input_dim: $.width,
      hidden_dim: $.width,
      num_layers: 3,
      residual: true,
      dropout: 0.3,
      state_dropout: 0.2,
    },
    scorer: {
      type: 'tanh_cube',
      hidden_dim: 64,
      distance_dim: 32,
      segments: { type: 'lstm_minus', hidden_dim: 64 },
      label_dim: 128,
      dropout: 0.1,
    },
    decoder: { type: 'mst' },
    loss: { type: 'cross_entropy' },
    tagger: { loss_weight: 0.5, first_layer: true },
    neighbours: { loss_weight: 0.2 },
    splitter: { hidden_dim: 64 },
    train_in_bfloat16: true,
  },
  trainer+: {
    num_epochs: 54,
    optimizer: $.adam(0.006, betas=[0.9, 0.98]) + { type: 'adamw', weight_decay: 0.13 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 50 },
  },
}
