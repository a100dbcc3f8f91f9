"""The image, compose and Kubernetes files must keep agreeing with the service that they run."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from staffcast.service.limits import KEEP_ALIVE_SECONDS, SHUTDOWN_SECONDS
from staffcast.service.settings import PREFIX, Settings, read_settings
from tests.support.server import environment, free_port

ROOT = Path(__file__).parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")


def load(path):
    return yaml.safe_load((ROOT / path).read_text())


COMPOSE = load("docker-compose.yml")["services"]["staffcast"]
PODS = {
    "kubernetes": load("deploy/kubernetes/deployment.yaml")["spec"]["template"]["spec"],
    "kserve": load("deploy/kserve/inference-service.yaml")["spec"]["predictor"],
}
each_pod = pytest.mark.parametrize("pod", PODS.values(), ids=PODS)


def test_every_variable_is_a_setting():
    """The service ignores a variable that it doesn't know, so a rename would pass unnoticed."""
    files = [ROOT / "docker-compose.yml", *(ROOT / "deploy").rglob("*.y*ml")]
    text = DOCKERFILE + "".join(file.read_text() for file in files)
    used = set(re.findall(rf"{PREFIX}(\w+)", text))
    assert used - {name.upper() for name in Settings.model_fields} == {"COMMAND"}  # compose's own


@each_pod
def test_the_service_listens_and_reads_models_where_the_pod_expects(pod, monkeypatch):
    [container] = pod["containers"]
    variables = {each["name"]: each.get("value", "secret") for each in container["env"]}
    monkeypatch.setattr("os.environ", variables)
    settings = read_settings()
    assert settings.port == container["ports"][0]["containerPort"]
    mounts = [mount["mountPath"] for mount in container["volumeMounts"]]
    mounts += ["/mnt/models"] * ("STORAGE_URI" in variables)
    [working_directory] = re.findall(r"WORKDIR (/srv\S+)", DOCKERFILE)
    assert (working_directory / settings.models).as_posix() in mounts
    assert pod["enableServiceLinks"] is False


@each_pod
def test_probes_pass_without_a_key(pod, server):
    [container] = pod["containers"]
    probes = [probe for name, probe in container.items() if name.endswith("Probe")]
    with server.connect(key=None) as client:
        assert {client.get(probe["httpGet"]["path"]).status_code for probe in probes} == {200}


def test_the_health_check_follows_the_port_and_ignores_a_proxy(server):
    [command] = re.findall(r"HEALTHCHECK .* CMD (.*)", DOCKERFILE)
    nowhere = free_port()

    def passes(port):
        variables = environment(STAFFCAST_PORT=port, http_proxy=f"http://127.0.0.1:{nowhere}")
        arguments = [sys.executable, *json.loads(command)[1:]]
        return subprocess.run(arguments, env=variables, capture_output=True).returncode == 0

    assert passes(server.port)
    assert not passes(nowhere)


def test_timeouts_leave_room_for_the_service():
    assert int(COMPOSE["stop_grace_period"].removesuffix("s")) > SHUTDOWN_SECONDS
    for pod in PODS.values():
        _, draining = pod["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
        assert pod["terminationGracePeriodSeconds"] > int(draining) + SHUTDOWN_SECONDS
    [idle] = re.findall(r"keepalive_timeout (\d+)s", (ROOT / "deploy/nginx.conf").read_text())
    assert int(idle) < KEEP_ALIVE_SECONDS


def test_compose_publishes_on_loopback_only():
    assert [port.partition(":")[0] for port in COMPOSE["ports"]] == ["127.0.0.1"]


def test_kserve_is_told_the_mode_that_the_manifest_was_written_for():
    annotations = load("deploy/kserve/inference-service.yaml")["metadata"]["annotations"]
    assert annotations["serving.kserve.io/deploymentMode"] == "RawDeployment"
