// Reads only words, like `fast`, but is wider and scores pairs of arcs. It gains much from word
// vectors.
local fast = import 'fast.jsonnet';

fast + {
  width:: 256,
  data_loader+: { max_words: 1000, min_batches: 100, swap_rate: 0.4 },
  model+: {
    input_layer+: { word_dropout: 0.5, dropout: 0.25 },
    encoder+: { concatenate: true, dropout: 0.25, state_dropout: 0.15 },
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
  trainer+: { optimizer+: { lr: 0.0045, weight_decay: 0.13, embedding_scale: 3 } },
}
