#!/usr/bin/env python3
"""Puts queries to the Prometheus on a loopback port.

  PORT query EXPR [LABEL...]    prints those labels of each series
  PORT rules                    every rule that it has loaded is healthy and returns data
  PORT dashboard FILE NODE JOB  so does every query of the dashboard, as Grafana would send it
"""

import json
import math
import re
import sys
import time
import urllib.parse
import urllib.request

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def ask(path, **parameters):
    url = f"http://127.0.0.1:{int(sys.argv[1])}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
    with DIRECT.open(url, timeout=20) as answer:
        return json.load(answer)["data"]


def has_data(expr):
    now = time.time()
    found = ask("query_range", query=expr, start=now - 2, end=now, step=1)["result"]
    return any(math.isfinite(float(value)) for series in found for _, value in series["values"])


def check_rules():
    rules = [rule for group in ask("rules")["groups"] for rule in group["rules"]]
    return [(rule["name"], rule["health"] == "ok" and has_data(rule["query"])) for rule in rules]


def check_dashboard(path, node, job):
    with open(path, encoding="utf-8") as file:
        dashboard = json.load(file)

    def fill(text):
        return text.replace("$__rate_interval", "1m").replace("$node", node).replace("$job", job)

    checks = []
    for variable in dashboard["templating"]["list"]:
        if variable["type"] == "query":
            selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            checks.append((selector, ask(f"label/{label}/values", **{"match[]": fill(selector)})))
    for panel in dashboard["panels"]:
        for target in panel.get("targets", []):
            checks.append((target["expr"], has_data(fill(target["expr"]))))
    return checks


def main():
    command, arguments = sys.argv[2], sys.argv[3:]
    if command == "query":
        found = ask("query", query=arguments[0])["result"]
        for line in sorted(" ".join(s["metric"].get(k, "") for k in arguments[1:]) for s in found):
            print(line)
        return
    checks = check_rules() if command == "rules" else check_dashboard(*arguments)
    empty = [name for name, passed in checks if not passed]
    if empty:
        sys.exit("no data:\n" + "\n".join(empty))
    print(len(checks))


if __name__ == "__main__":
    main()
