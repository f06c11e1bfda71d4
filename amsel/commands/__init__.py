"""The subcommands of `amsel`. Each module has `add(subparsers)`."""
