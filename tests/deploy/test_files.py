"""The deployment files, the schemas and the docs agree with the code."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import kubernetes_validate
import pytest
import yaml

from worker.cli import main
from worker.runtime import metrics
from worker.settings import Settings

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
MONITORING = DEPLOY / "monitoring"
SCHEMAS = sorted((ROOT / "schemas").glob("*.json"))
SUFFIXES = {"counter": ["_total"], "histogram": ["_bucket", "_count", "_sum"]}
MANIFESTS = [
    manifest
    for name in yaml.safe_load((DEPLOY / "kubernetes" / "kustomization.yaml").read_text())["resources"]
    for manifest in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text())
]


def metrics_in(text):
    return set(re.findall(r"\bfner_[a-z_]+", text))


def test_alerts_and_the_dashboard_use_real_metrics_and_the_dashboard_uses_all():
    families = [family for family in metrics.REGISTRY.collect() if family.name.startswith("fner_")]
    series = [{family.name + suffix for suffix in SUFFIXES.get(family.type, [""])} for family in families]
    drawn = metrics_in((MONITORING / "dashboard.json").read_text())
    assert drawn | metrics_in((MONITORING / "alerts.yaml").read_text()) <= set().union(*series)
    assert all(names & drawn for names in series)
    assert all(family.name in (ROOT / "docs" / "monitoring.md").read_text() for family in families)


def test_each_alert_has_a_runbook():
    (group,) = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    sections = re.findall(r"^### (Fner\w+)$", (ROOT / "docs" / "runbook.md").read_text(), re.MULTILINE)
    assert [rule["alert"] for rule in group["rules"]] == sections
    assert all(rule["annotations"]["runbook"].endswith(f"#{rule['alert'].lower()}") for rule in group["rules"])


@pytest.mark.parametrize(
    "command",
    [
        "promtool test rules monitoring/alerts.test.yaml",
        "docker-compose --file compose.yaml config --quiet",
        "kubectl kustomize kubernetes",
    ],
)
def test_a_files_own_checker_accepts_it(command):
    if not shutil.which(program := command.split()[0]):
        pytest.skip(f"{program} is not installed")
    subprocess.run(command.split(), cwd=DEPLOY, check=True)


@pytest.mark.parametrize("manifest", [one for one in MANIFESTS if one["kind"] != "ScaledObject"])
def test_manifests_fit_the_schemas_of_kubernetes(manifest):
    assert kubernetes_validate.validate(manifest, "1.31", strict=True)


def test_keda_watches_the_default_group_and_topic():
    (scaled,) = (manifest for manifest in MANIFESTS if manifest["kind"] == "ScaledObject")
    trigger = scaled["spec"]["triggers"][0]["metadata"]
    defaults = Settings.model_fields
    assert (trigger["consumerGroup"], trigger["topic"]) == (defaults["group"].default, defaults["input_topic"].default)
    assert int(trigger["activationLagThreshold"]) > scaled["spec"]["maxReplicaCount"]


def test_deployments_name_real_settings_and_commands():
    files = [ROOT / "Procfile", *DEPLOY.glob("**/*.yaml"), DEPLOY / "image" / "Dockerfile", *ROOT.glob("docs/*.md")]
    text = "\n".join(file.read_text() for file in files)
    variables = {name.lower() for name in re.findall(r"\bFNER_([A-Z_]*[A-Z])\b", text)}
    assert variables - {"corpora"} <= set(Settings.model_fields)
    assert set(re.findall(r"(?:fner-worker |\[fner-worker, )([a-z]+)", text)) <= set(main.commands)


@pytest.mark.parametrize("file", SCHEMAS, ids=lambda file: file.name)
def test_a_schema_is_valid_and_describes_every_field(file):
    def described(node):
        assert all("description" in field for field in node.get("properties", {}).values()), node
        return node

    jsonschema.Draft202012Validator.check_schema(json.loads(file.read_text(), object_hook=described))


def test_asyncapi_covers_the_default_topics_with_their_schemas():
    text = (ROOT / "schemas" / "asyncapi.yaml").read_text()
    topics = {field.default for name, field in Settings.model_fields.items() if name.endswith("_topic")}
    assert {channel["address"] for channel in yaml.safe_load(text)["channels"].values()} == topics
    assert set(re.findall(r"\./(\w+\.json)", text)) == {file.name for file in SCHEMAS}
