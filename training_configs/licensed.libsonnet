// The paper's model on a licensed treebank, which the user puts under `folder`.
function(folder, scoring_rule, description) (import 'ud.jsonnet') + {
  train_data_path: folder + '/train.conll',
  validation_data_path: folder + '/dev.conll',
  dataset_reader+: {
    tag_column: 'xpos',
    missing_file_help: (
      'This config expects %s, which is licensed by the LDC. Put train.conll and dev.conll ' +
      'in %s/ (docs/data.md gives the splits and converters), or set train_data_path and ' +
      'validation_data_path with --overrides.'
    ) % [description, folder],
  },
  model+: { scoring_rule: scoring_rule },
}
