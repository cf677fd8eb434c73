// Reads only words, like `fast`, but is twice as wide. It gains much from word vectors.
(import 'fast.jsonnet') + {
  width:: 256,
  model+: {
    input_layer+: { word_dropout: 0.4, feature_dropout: 0.15, dropout: 0.35 },
    encoder+: { dropout: 0.35, state_dropout: 0.25 },
    scorer+: { hidden_dim: 128, segments+: { hidden_dim: 128 }, label_dim: 256, dropout: 0.2 },
  },
  trainer+: { num_epochs: 70, optimizer+: { lr: 0.003, weight_decay: 0.1 } },
}
