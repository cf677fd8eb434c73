// `fast` with word vectors, and with less dropout, since a teacher's parses triple the data.
(import '../training_configs/fast.jsonnet') + {
  dataset_reader+: { language: 'en' },
  vocabulary: { min_count: { tokens: 4 } },
  data_loader+: { max_words: 1200 },
  model+: {
    input_layer+: {
      vectors: { pretrained_file: 'vectors.txt' },
      word_dropout: 0.2,
      feature_dropout: 0.05,
      dropout: 0.15,
    },
    encoder+: { dropout: 0.15, state_dropout: 0.05 },
    scorer+: { dropout: 0.0 },
    tagger+: { loss_weight: 0.3 },
  },
  trainer+: { num_epochs: 20, optimizer+: { lr: 0.005, weight_decay: 0.05 } },
}
