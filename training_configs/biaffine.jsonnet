// Dozat & Manning (2017).
(import 'base.libsonnet') + {
  vocabulary: { min_count: { tokens: 2 } },
  data_loader+: { max_words: 1000, min_batches: 100 },
  model+: {
    input_layer: { type: 'word_and_tag', word_dim: 100, tag_dim: 100, embedding_dropout: 0.33 },
    encoder: {
      type: 'bilstm',
      input_dim: 200,
      hidden_dim: 400,
      num_layers: 3,
      concatenate: true,
      dropout: 0.33,
      state_dropout: 0.33,
      shared_dropout: true,
    },
    scorer: { type: 'biaffine', arc_dim: 500, label_dim: 100, dropout: 0.33 },
    decoder: { type: 'mst' },
    loss: { type: 'cross_entropy' },
    train_in_bfloat16: true,
  },
  trainer+: {
    num_epochs: 55,
    optimizer: $.adam(0.002, betas=[0.9, 0.9]),
    learning_rate_scheduler: { type: 'decay_by_steps', factor: 0.75, steps: 5000 },
    moving_average: $.weight_average,
  },
}
