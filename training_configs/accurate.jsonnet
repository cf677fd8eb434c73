// Reads only words, like `fast`, but is wider and deeper. It gains much from word vectors.
(import 'fast.jsonnet') + {
  width:: 256,
  model+: {
    input_layer+: { word_dropout: 0.25, dropout: 0.35 },
    encoder+: { num_layers: 3, dropout: 0.35, state_dropout: 0.25 },
    scorer+: { hidden_dim: 128, segments+: { hidden_dim: 128 }, label_dim: 256, dropout: 0.2 },
  },
  trainer+: { num_epochs: 28, optimizer+: { lr: 0.003 } },
}
