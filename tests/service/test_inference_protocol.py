import numpy as np
import pytest
import tritonclient.http as triton
from tritonclient.utils import InferenceServerException, triton_to_np_dtype

from staffcast.bundle.store import demo_store
from tests.support.bundles import EXAMPLES
from tests.support.server import KEY


def authorized():
    """New each time, since tritonclient adds its own headers to it."""
    return {"Authorization": f"Bearer {KEY}"}


@pytest.fixture
def client(demo_server):
    with triton.InferenceServerClient(f"127.0.0.1:{demo_server.port}") as client:
        yield client


def tensors(client, task, records, *, binary=True):
    inputs = []
    for spec in client.get_model_metadata(task, headers=authorized())["inputs"]:
        values = [record[spec["name"]] for record in records]
        if spec["datatype"] == "BYTES":
            values = [str(value) for value in values]
        tensor = triton.InferInput(spec["name"], [len(records)], spec["datatype"])
        tensor.set_data_from_numpy(np.array(values, triton_to_np_dtype(spec["datatype"])), binary)
        inputs.append(tensor)
    return inputs


def infer(server, **changes):
    inputs = [
        {"name": name, "shape": [1, 1], "datatype": "FP32", "data": [[value]]}
        for name, value in EXAMPLES["performance"].items()
    ]
    inputs[0] |= changes
    body = {"id": "42", "model_name": "performance", "inputs": inputs}
    return server.client.post("/v2/models/performance/versions/1/infer", json=body)


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("task", ["performance", "attrition"])
def test_tritonclient_gets_the_probabilities_of_predict(demo_server, client, task, binary):
    records = [known.record for known in demo_store().open(task).manifest.known_answers]
    result = client.infer(task, tensors(client, task, records, binary=binary), headers=authorized())
    singly = [demo_server.client.post(f"/predict/{task}", json=each).json() for each in records]
    expected = [answer["probability"] for answer in singly]
    assert result.as_numpy("probability") == pytest.approx(expected, abs=1e-5)
    assert result.get_response()["parameters"]["demo"] is True
    logged = demo_server.client.get(f"/decisions/{result.as_numpy('prediction_id')[0]}").json()
    assert logged["probability"] == result.as_numpy("probability")[0]


def test_probes_need_no_key_and_inference_does(client, demo_server):
    assert client.is_server_live() and client.is_server_ready()
    assert client.is_model_ready("attrition", "1")
    assert not client.is_model_ready("attrition", "9")
    inputs = tensors(client, "attrition", [demo_server.example("attrition")])
    with pytest.raises(InferenceServerException, match="valid key"):
        client.infer("attrition", inputs)


def test_the_request_id_and_version_come_back(server):
    answer = infer(server).json()
    assert (answer["id"], answer["model_version"]) == ("42", "1")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"data": [9]}, "perception: expected a rating"),
        ({"data": [1, 2]}, "does not match its shape"),
        ({"shape": [1, 2]}, "expected the shape"),
        ({"name": "perceptoin"}, "perception: is missing"),
        ({"datatype": "FP99"}, "datatype"),
        ({"parameters": {"binary_data_size": 4}}, "does not match its shape"),
        ({"datatype": "BYTES", "parameters": {"binary_data_size": 4}}, "does not match its shape"),
    ],
)
def test_a_bad_tensor_gets_the_protocols_own_error(server, changes, cause):
    response = infer(server, **changes)
    assert response.status_code == 400
    assert list(response.json()) == ["error"]
    assert cause in response.json()["error"]
