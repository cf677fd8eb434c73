// Reads only words, like `fast`, but is twice as wide. It gains much from word vectors.
(import 'fast.jsonnet') + {
  width:: 256,
  model+: {
    input_layer+: { word_dropout: 0.6, feature_dropout: 0.3, dropout: 0.35 },
    encoder+: { dropout: 0.35, state_dropout: 0.25 },
    scorer+: { hidden_dim: 128, segments+: { hidden_dim: 128 }, label_dim: 256, dropout: 0.2 },
  },
  trainer+: { num_epochs: 40, optimizer+: { lr: 0.004, weight_decay: 0.2 } },
}
