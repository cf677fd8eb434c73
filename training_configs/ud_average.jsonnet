// The paper's baseline: a segment is the mean of its BiLSTM vectors.
(import 'ud.jsonnet') + { model+: { scorer+: { segments: { type: 'average' } } } }
