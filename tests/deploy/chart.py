"""The Helm chart, rendered."""

import json

import yaml

from tests.support.programs import run
from tests.support.requirements import ROOT

CHART = ROOT / "deploy/helm/streamscore"
RULES = ROOT / "deploy/prometheus/rules.yaml"
EVENTS = yaml.safe_load((ROOT / "docker/streamscore.yaml").read_text())["events"]


def render(values):
    """The chart's objects, by kind and name."""
    text = run("helm", "template", "test", CHART, "--values", "-", input=json.dumps(values))
    objects = filter(None, yaml.safe_load_all(text))
    return {(each["kind"], each["metadata"]["name"]): each for each in objects}


def container_of(workload):
    spec = workload["spec"].get("jobTemplate", workload)["spec"]
    (container,) = spec["template"]["spec"]["containers"]
    return container
