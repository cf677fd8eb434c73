// Kiperwasser & Goldberg's (2016) transition-based parser.
(import 'kg.libsonnet') + {
  model+: { type: 'transition_parser', hidden_dim: 100, exploration: 0.1 },
}
