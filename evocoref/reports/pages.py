"""The templates of our HTML pages, which escape everything that they are given."""

from functools import cache

import jinja2

from evocoref.runtime.terminal import printable


def template(name: str) -> jinja2.Template:
    return _environment().get_template(name)


def _visible(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("evocoref.reports"),
        autoescape=True,
        finalize=_visible,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
