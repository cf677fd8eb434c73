// What Kiperwasser & Goldberg's (2016) two parsers share.
(import 'base.libsonnet') + {
  data_loader+: { max_words: 400, min_batches: 200 },
  model+: {
    input_layer: {
      type: 'word_and_tag',
      word_dim: 100,
      tag_dim: 25,
      rare_word_dropout: 0.25,
      dropout: 0.25,
    },
    encoder: {
      type: 'bilstm',
      input_dim: 125,
      hidden_dim: 125,
      num_layers: 2,
      concatenate: true,
      dropout: 0.25,
    },
  },
  trainer+: { num_epochs: 15, optimizer: $.adam(0.002), moving_average: $.weight_average },
}
