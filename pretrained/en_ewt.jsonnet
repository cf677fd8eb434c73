// `fast` with word vectors and two layers. A teacher's parses triple the data, so it needs less
// dropout and no side task.
(import '../training_configs/fast.jsonnet') + {
  dataset_reader+: { language: 'en' },
  vocabulary: { min_count: { tokens: 4 } },
  data_loader+: { max_words: 1200 },
  model+: {
    input_layer+: {
      vectors: { pretrained_file: 'vectors.txt' },
      buckets: 10000,
      word_dropout: 0.2,
      feature_dropout: 0.05,
      dropout: 0.15,
    },
    encoder+: { num_layers: 2, dropout: 0.15, state_dropout: 0.05 },
    scorer+: { dropout: 0.0 },
    tagger: { loss_weight: 0.3 },
    neighbours:: null,
  },
  trainer+: { num_epochs: 20, optimizer+: { lr: 0.005, weight_decay: 0.05 } },
}
