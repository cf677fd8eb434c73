// Kiperwasser & Goldberg's (2016) graph-based parser.
(import 'kg.libsonnet') + {
  model+: {
    scorer: { type: 'mlp', hidden_dim: 100, label_dim: 100 },
    decoder: { type: 'eisner' },
    loss: { type: 'max_margin', margin: 1.0 },
  },
}
