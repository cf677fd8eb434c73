"""The subcommands of `lstm-minus`."""
