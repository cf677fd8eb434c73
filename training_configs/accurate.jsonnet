// Reads only words, like `fast`, but is wider, scores pairs of arcs, and trains longer on varied
// sentences. It gains much from word vectors.
local fast = import 'fast.jsonnet';

fast + {
  width:: 256,
  data_loader+: { max_words: 1000, min_batches: 100, swap_rate: 0.5 },
  model+: {
    input_layer+: { word_dropout: 0.6, feature_dropout: 0.3, dropout: 0.35 },
    encoder+: { concatenate: true, dropout: 0.35, state_dropout: 0.25 },
    scorer: {
      type: 'second_order',
      first_order: fast.model.scorer + {
        hidden_dim: 128,
        segments+: { hidden_dim: 128 },
        label_dim: 256,
        dropout: 0.2,
      },
      dropout: 0.1,
    },
  },
  trainer+: {
    num_epochs: 100,
    optimizer: $.adam(0.003, betas=[0.9, 0.98]) + { type: 'adamw', weight_decay: 0.2 },
  },
}
