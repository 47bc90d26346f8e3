"""The page at /docs: the OpenAPI description as plain HTML, which needs no script and no network."""

from collections.abc import Mapping
from typing import Any

from jinja2 import Environment

_WHO = {
    "any_code": "any code",
    "tv": "the TV's code",
    "table": "a table's code",
    "table_in_play": "a table's code, for its game in play",
}
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ info.title }}: HTTP reference</title>
<link rel="icon" href="data:,">
<style>
  body { font: 16px/1.4 system-ui, sans-serif; max-width: 60em; margin: auto; padding: 1em; }
  h3 { border-top: 1px solid #ccc; padding-top: 1em; font-family: monospace; overflow-wrap: anywhere; }
  th, td { padding: 0.2em 0.6em 0.2em 0; text-align: left; vertical-align: top; }
  th { font-family: monospace; }
</style>
{% macro type(schema) %}
  {% if "$ref" in schema %}{% set name = schema["$ref"].split("/")[-1] %}<a href="#{{ name }}">{{ name }}</a>
  {% elif schema.anyOf %}
    {% for each in schema.anyOf %}{{ "or" if not loop.first }}{{ type(each) }}{% endfor %}
  {% elif schema.enum or schema.const %}{{ (schema.enum or [schema.const]) | map("tojson") | join(", ") }}
  {% elif "items" in schema %}list of ({{ type(schema["items"]) | trim }})
  {% else %}{{ "file" if schema.format == "binary" else schema.type }}{% endif %}
{% endmacro %}
{% macro text(prose) %}
  {%- for part in (prose or "").split("`") %}{% if loop.index is even %}<code>{{ part }}</code>
  {%- else %}{{ part }}{% endif %}{% endfor %}
{% endmacro %}
{% macro row(name, schema, is_required) %}
  <tr><th>{{ name }}{{ "" if is_required else "?" }}<td>{{ type(schema) }}<td>{{ text(schema.description) }}
  {% for key in ("minimum", "maximum", "default") if schema.get(key) not in (none, []) %}
  {{ key | capitalize }}: {{ schema[key] | tojson }}.{% endfor %}
{% endmacro %}
<h1>{{ info.title }} {{ info.version }}</h1>
<p>{{ text(info.description) }} Programs can read all this in <a href="openapi.json">openapi.json</a>.
A name that ends with a question mark may be left out.</p>
<h2>Operations</h2>
{% for path, methods in paths | dictsort %}{% for method, operation in methods.items() %}
<h3>{{ method | upper }} {{ path }}</h3>
<p>{{ text(operation.description) }}</p>
{% if operation["x-who"] in who %}<p>Also allowed with {{ who[operation["x-who"]] }}.</p>{% endif %}
<table>
{% for each in operation.parameters if each.in == "query" %}{{ row(each.name, each.schema, each.required) }}
{% endfor %}
{% for title, part in (("Body", operation.requestBody), ("Answer", operation.responses["200"])) if part %}
{% for media_type, content in part.content.items() %}
  <tr><td>{{ title }}<td>{{ type(content.schema) }}<td>{{ media_type }}
{% endfor %}{% endfor %}
</table>
{% endfor %}{% endfor %}
<h2>Objects</h2>
{% for name, schema in components.schemas.items() %}
<h3 id="{{ name }}">{{ name }}</h3>
<p>{{ text(schema.description) }}</p>
<table>
{% for field, each in schema.get("properties", {}).items() %}{{ row(field, each, field in schema.required) }}
{% endfor %}
</table>
{% endfor %}
</html>
"""


def reference_page(description: Mapping[str, Any]) -> str:
    """The HTML of an OpenAPI document."""
    return Environment(autoescape=True).from_string(_PAGE).render(who=_WHO, **description)
