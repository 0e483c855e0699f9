import pytest
import yaml
from cloudcoil.models.keda.v1alpha1 import ScaledObject
from cloudcoil.models.prometheus_operator.v1 import PrometheusRule, ServiceMonitor
from kubernetes_validate import latest_version, validate

from streamscore.config import parse_config
from tests.deploy.chart import CHART, EVENTS, RULES, container_of, render
from tests.support.programs import run

LEAST = {"config": {"events": EVENTS}}
MOST = LEAST | {
    "secret": "kafka-login",
    "serve": {"shadow": True},
    "keda": {"enabled": True, "authentication": "kafka-login"},
    "serviceMonitor": {"enabled": True, "rules": RULES.read_text()},
}
OPERATORS_KINDS = {kind.__name__: kind for kind in (PrometheusRule, ScaledObject, ServiceMonitor)}


@pytest.mark.parametrize("values", [LEAST, MOST], ids=["least", "most"])
def test_the_chart_lints_and_its_objects_fit_their_schemas(values, tmp_path):
    (tmp_path / "values.yaml").write_text(yaml.safe_dump(values))
    run("helm", "lint", "--strict", CHART, "--values", tmp_path / "values.yaml")
    objects = render(values)
    for (kind, _), each in objects.items():
        if kind in OPERATORS_KINDS:
            OPERATORS_KINDS[kind].model_validate(each, extra="forbid", by_name=False)
        else:
            validate(each, latest_version(), strict=True)
    config = parse_config(yaml.safe_load(objects["ConfigMap", "test"]["data"]["config.yaml"]))
    assert list(config.events.features) == EVENTS["features"]


def test_the_operators_objects_point_at_the_workloads():
    objects = render(MOST)
    serve, service = objects["Deployment", "test-serve"], objects["Service", "test-metrics"]
    scaling = objects["ScaledObject", "test-serve"]["spec"]
    monitor = objects["ServiceMonitor", "test"]["spec"]

    assert scaling["scaleTargetRef"]["name"] == serve["metadata"]["name"]
    assert scaling["triggers"][0]["metadata"]["lagThreshold"] == "500000"
    assert "replicas" not in serve["spec"]
    assert monitor["selector"]["matchLabels"] == service["metadata"]["labels"]
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert (
        service["spec"]["selector"].items()
        <= serve["spec"]["template"]["metadata"]["labels"].items()
    )
    assert objects["PrometheusRule", "test"]["spec"] == yaml.safe_load(RULES.read_text())
    assert container_of(serve)["envFrom"] == [{"secretRef": {"name": "kafka-login"}}]
