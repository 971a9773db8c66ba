"""The options that keep only some rows, for every command that takes them."""

import argparse

_EXAMPLES = {
    "family": "local_relations",
    "subtask": "cell_retrieval",
    "markup": "bold,underline",
    "variant": "shades-4",
}


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("keep only the rows that have one of these values")
    for column, example in _EXAMPLES.items():
        group.add_argument(
            f"--{column}", type=comma_list, action="extend", metavar="NAME,...", help=f"such as {example}"
        )


def given_filters(arguments: argparse.Namespace) -> dict[str, list[str]]:
    """The `filters` for `load_questions` and `Questions.select`."""
    return {column: values for column in _EXAMPLES if (values := getattr(arguments, column))}


def comma_list(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("expected one name, or several with commas between them")
    return names
