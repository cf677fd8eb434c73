(import 'licensed.libsonnet')('data/ptb_ym', 'ptb', 'the Penn Treebank, converted by Penn2Malt')
