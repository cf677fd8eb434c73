(import 'licensed.libsonnet')('data/ptb_sd', 'ptb', 'the Penn Treebank in Stanford Dependencies 3.3.0')
