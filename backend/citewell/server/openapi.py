"""Prints the OpenAPI document, from which the web app's types are generated."""

import json

from citewell.server.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app(None).openapi_schema.to_schema()))
