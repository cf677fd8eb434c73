// `fast` with word vectors, and with fewer buckets and edits so that the archive is small. A model's
// `variant` in models.json picks one of these.
local plain = (import '../training_configs/fast.jsonnet') + {
  data_loader+: { min_words: 160000, min_batches: 250, max_epoch_words: null },
  model+: {
    input_layer+: { buckets: 8000, vector_of_prefix: true },
    morphology+: { max_edits: 300 },
  },
  trainer+: { callbacks: ['review_data', 'calibrate', 'progress'] },  // pack.py does the export
};

local adamw = plain + {
  model+: {
    input_layer+: { word_dropout: 0.45, feature_dropout: 0.27, dropout: 0.3 },
    encoder+: { dropout: 0.3, state_dropout: 0.2 },
  },
  trainer+: { optimizer: $.adam(0.006, betas=[0.9, 0.98]) + { type: 'adamw', weight_decay: 0.13 } },
};

{
  adamw: adamw,
  second_order: plain + {
    model+: {
      scorer: { type: 'second_order', first_order: plain.model.scorer, rank: 32, dropout: 0.1 },
    },
  },
  // A million words of a teacher's parses need less dropout and no side task, and let the network
  // be smaller and faster.
  small: adamw + {
    width:: 112,
    vocabulary: { min_count: { tokens: 10 } },
    data_loader+: { max_words: 2000, swap_rate: 0 },
    model+: {
      input_layer+: { buckets: 10000, word_dropout: 0.3, feature_dropout: 0.1, dropout: 0.16 },
      encoder+: { num_layers: 2, coupled: true, dropout: 0.16, state_dropout: 0.06 },
      scorer+: { segments+: { hidden_dim: 48, coupled: true }, dropout: 0.0 },
      tagger: { loss_weight: 0.3 },
      morphology+: { max_edits: 150 },
      splitter+: { share: 0.15, coupled: true },
      neighbours:: null,
    },
    trainer+: { optimizer+: { lr: 0.004, weight_decay: 0.08 } },
  },
}
