// The paper's basic model: no segment embeddings.
(import 'ud.jsonnet') + { model+: { scorer+: { segments: null } } }
