"""Makes tools of the shop's API, through the routes that the console uses."""

import os
import sys
from typing import Any
from urllib.parse import urlsplit

import httpx


def bring_in(citewell_url: str, admin_token: str, specification_url: str) -> list[str]:
    with httpx.Client(base_url=citewell_url, headers={"Authorization": f"Bearer {admin_token}"}, timeout=90) as client:

        def send(method: str, path: str, body: Any = None) -> Any:
            response = client.request(method, f"/api/admin{path}", json=body)
            if response.is_error:
                sys.exit(response.json()["detail"])
            return response.json()

        hosts = send("GET", "/settings")["toolHosts"]
        if (host := urlsplit(specification_url).netloc) not in hosts:
            send("PATCH", "/settings", {"toolHosts": [*hosts, host]})

        preview = send("POST", "/tool-services/previews", {"url": specification_url})
        for skipped in preview["skipped"]:
            print(f"Left out {skipped['name']}: {skipped['reason']}")

        # Each asker's own token goes on to the shop, so the shop decides what they may see.
        shop = {"name": "Shop", "kind": "http", "url": preview["baseUrl"], "forwardHeaders": ["X-Customer-Token"]}
        service_id = send("POST", "/tool-services", shop)["id"]
        choice = {"previewId": preview["id"], "operations": [each["name"] for each in preview["operations"]]}
        send("POST", f"/tool-services/{service_id}/import", choice)

        names = [tool["name"] for tool in send("GET", "/tools")["items"] if tool["serviceId"] == service_id]
        send("PATCH", "/tools", {"names": names, "visibility": "public"})
        return names


if __name__ == "__main__":
    print(*bring_in("http://127.0.0.1:8000", os.environ["TOKEN"], "http://127.0.0.1:8100/openapi.yaml"), sep="\n")
